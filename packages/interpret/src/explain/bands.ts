import { groupBy, range } from '@shm/core';

/** Where a feature comes from. `frequency` is the centre of its band, in Hz. */
export interface FeatureOrigin {
  readonly channel: number;
  readonly frequency?: number;
}

/** The columns of one channel that share a band, or that have none. */
export interface ColumnGroup {
  readonly channel: number;
  readonly columns: readonly number[];
  readonly band?: Readonly<Record<'low' | 'frequency' | 'high', number>>;
}

/** Groups columns by channel and centre. A band reaches halfway to its neighbours. */
export function groupColumns(origins: readonly FeatureOrigin[]): ColumnGroup[] {
  return [...groupBy(range(origins.length), (c) => origins[c].channel)].flatMap(
    ([channel, all]) => {
      const groups = groupBy(all, (c) => origins[c].frequency);
      const centres = [...groups.keys()]
        .filter((frequency) => frequency !== undefined)
        .sort((a, b) => a - b);
      const places = new Map(centres.map((frequency, i) => [frequency, i]));
      return [...groups].map(([frequency, columns]): ColumnGroup => {
        if (frequency === undefined) return { channel, columns };
        const i = places.get(frequency) as number;
        const [below, above] = [frequency - centres[i - 1], centres[i + 1] - frequency];
        const [down, up] = [below || above || 0, above || below || 0];
        return {
          channel,
          columns,
          band: { low: Math.max(frequency - down / 2, 0), frequency, high: frequency + up / 2 },
        };
      });
    },
  );
}
