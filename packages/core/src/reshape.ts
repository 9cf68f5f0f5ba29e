import { checkInteger, describeValue, invalidArgument } from './checks.js';
import { ShmError } from './errors.js';
import { type Cut, gather, pickMetadata } from './gather.js';
import type { Label } from './labels.js';
import { checkLayout, layoutOf } from './layout.js';
import { pick, range } from './lists.js';
import { inheritOrigins, joinRecordings } from './origins.js';
import { checkRecords, type Records, toRecords } from './records.js';

function wholeRecords({ data }: Records, indices: readonly number[] = range(data.shape[0])): Cut[] {
  return indices.map((record) => ({ from: data, record, start: 0 }));
}

/**
 * A copy of the records at `indices`, with their metadata.
 * @throws `INVALID_ARGUMENT` for an index out of range.
 * @example
 * const held = selectRecords(records, splitByRecording(records, { labels }).test);
 */
export function selectRecords(records: Records, indices: readonly number[]): Records {
  const [count, channels, length] = checkRecords('records', records).data.shape;
  for (const [i, index] of indices.entries()) checkInteger(`indices[${i}]`, index, 0, count - 1);
  return inheritOrigins(
    toRecords(
      gather(wholeRecords(records, indices), range(channels), length),
      pickMetadata(records, indices),
    ),
    records,
  );
}

/**
 * The indices of `wanted`, each a name or an index, among `count` channels.
 * @throws `INVALID_ARGUMENT` for a channel that is not there.
 * @example
 * findChannels(['tip', 0], 2, ['root', 'tip']); // [1, 0]
 */
export function findChannels(
  wanted: readonly (string | number)[],
  count: number,
  names?: readonly string[],
): number[] {
  return wanted.map((channel, i) => {
    if (typeof channel === 'number') return checkInteger(`channels[${i}]`, channel, 0, count - 1);
    const index = names?.indexOf(channel) ?? -1;
    if (index >= 0) return index;
    const choices = names?.some(Boolean)
      ? `one of ${names.map(describeValue).join(', ')}`
      : 'an index, as the channels have no names';
    throw invalidArgument(`channels[${i}]`, channel, choices);
  });
}

/**
 * A copy with only the given channels, by name or index, in that order.
 * @throws `INVALID_ARGUMENT` for a channel that is not there.
 * @example
 * selectChannels(records, ['tip']).data.shape; // [24, 1, 1024]
 */
export function selectChannels(records: Records, channels: readonly (string | number)[]): Records {
  const [, count, length] = checkRecords('records', records).data.shape;
  const indices = findChannels(channels, count, records.channels);
  const selected = toRecords(gather(wholeRecords(records), indices, length), {
    ...records,
    channels: records.channels && pick(records.channels, indices),
    units: records.units && pick(records.units, indices),
  });
  return inheritOrigins(selected, records);
}

/**
 * Joins sets of records that share a layout. Metadata that every set has is kept.
 * Windows cut from different unnamed records get different recording numbers.
 * @throws As {@link checkLayout} does, and `INVALID_ARGUMENT` if only some sets name their
 * recordings.
 * @example
 * concatRecords([records, selectRecords(records, [0])]).data.shape; // [25, 2, 1024]
 */
export function concatRecords(sets: readonly Records[]): Records {
  const layout = layoutOf(checkRecords('sets[0]', sets[0]));
  for (const [i, set] of sets.entries()) checkLayout(`sets[${i}]`, set, layout, 'sets[0]');
  const unnamed = sets.findIndex((set) => !set.recording);
  if (unnamed >= 0 && sets.some((set) => set.recording)) {
    // Dropping the names would let windows of one recording fall on both sides of a split.
    throw new ShmError(
      'INVALID_ARGUMENT',
      `sets[${unnamed}] has no recording, but other sets do; give it one`,
    );
  }
  const join = <T>(field: (set: Records) => readonly T[] | undefined): T[] | undefined =>
    sets.every(field) ? sets.flatMap((set) => field(set) ?? []) : undefined;
  const conditions = Object.keys(sets[0].conditions ?? {}).flatMap((name) => {
    const values = join((set) => set.conditions?.[name]);
    return values ? [[name, values] as const] : [];
  });
  const cuts = sets.flatMap((set) => wholeRecords(set));
  const build = (recording?: Label[]): Records =>
    toRecords(gather(cuts, range(layout.channelCount), layout.length), {
      ...layout,
      recording,
      time: join((set) => set.time),
      conditions: conditions.length > 0 ? Object.fromEntries(conditions) : undefined,
    });
  return unnamed >= 0
    ? build()
    : joinRecordings(
        sets.map(({ recording }) => recording ?? []),
        build,
      );
}
