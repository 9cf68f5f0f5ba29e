import { argmin, columnMeans, type Label } from '@shm/core';
import { applyStretch, stretching } from '@shm/dsp';
import type { Scope } from './generator.js';
import type { Measurements } from './measurements.js';
import { channelsOf, mapChannels } from './rows.js';
import { fitScatter, type Scatter } from './scatter.js';

/** The healthy structure at one measured temperature. */
export type Template = {
  readonly temperature: number;
  readonly mean: Float64Array;
  /** Of each channel, against the coldest level. */
  readonly dvv: readonly number[];
  readonly scatter: Scatter;
};

/** The mean waveforms that generators build on. */
export type Templates<L extends Label> = Scope<L> & {
  readonly levels: readonly Template[];
  readonly baseline: number;
  /** The mean row of each damaged state, at the baseline temperature. */
  readonly damaged: readonly Float64Array[];
};

export function templatesOf<L extends Label>({
  levels,
  damaged,
  ...scope
}: Measurements<L>): Templates<L> {
  const { length } = scope.layout;
  const templates: Template[] = [];
  for (const { temperature, rows, mean } of levels) {
    const previous = templates.at(-1);
    // Neighbours are alike enough that the search cannot skip a cycle. A flat channel has no stretch.
    const dvv = channelsOf(mean, length).map((signal, c) =>
      previous
        ? previous.dvv[c] + (stretching(channelsOf(previous.mean, length)[c], signal).dvv || 0)
        : 0,
    );
    templates.push({ temperature, mean, dvv, scatter: fitScatter(rows, mean, length) });
  }
  return { ...scope, levels: templates, damaged: damaged.map(columnMeans) };
}

export function nearestLevel(levels: readonly Template[], temperature: number): number {
  return argmin(levels.map((level) => Math.abs(level.temperature - temperature)));
}

/** Linear between levels, and past the ends. */
export function interpolate(
  levels: readonly Template[],
  temperature: number,
  valuesOf: (level: number) => ArrayLike<number>,
): Float64Array {
  const next = levels.findIndex((level) => level.temperature > temperature);
  const above = next < 0 ? levels.length - 1 : Math.max(next, 1);
  const share =
    (temperature - levels[above - 1].temperature) /
    (levels[above].temperature - levels[above - 1].temperature);
  const [low, high] = [valuesOf(above - 1), valuesOf(above)];
  return Float64Array.from(low, (value, i) => value + share * (high[i] - value));
}

/** `row`, measured at `from`, with each channel stretched as the healthy one is on the way to `to`. */
export function stretchBetween(
  { levels, layout }: Templates<Label>,
  row: Float64Array,
  from: number,
  to: number,
): Float64Array {
  const [before, after] = [from, to].map((temperature) =>
    interpolate(levels, temperature, (level) => levels[level].dvv),
  );
  return mapChannels(row, layout.length, (signal, c) =>
    after[c] === before[c] ? signal : applyStretch(signal, { dvv: after[c] - before[c] }),
  );
}
