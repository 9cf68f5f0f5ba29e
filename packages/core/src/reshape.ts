import { checkInteger, describeValue, invalidArgument } from './checks.js';
import { ShmError } from './errors.js';
import { checkLayout, layoutOf } from './layout.js';
import { groupBy, mapValues, pick, range } from './lists.js';
import {
  allocateRecords,
  checkRecords,
  checkRecordsSize,
  type RecordData,
  type Records,
  toRecords,
} from './records.js';
import { copySignal } from './signals.js';

/** A stretch of one record. */
interface Cut {
  readonly from: RecordData;
  readonly record: number;
  readonly start: number;
}

function gather(cuts: readonly Cut[], channels: readonly number[], length: number): RecordData {
  const single = cuts.every(({ from }) => from.data instanceof Float32Array);
  const result = allocateRecords([cuts.length, channels.length, length], single);
  let at = 0;
  for (const { from, record, start } of cuts) {
    for (const channel of channels) {
      copySignal(
        from,
        record * from.shape[1] + channel,
        result.data.subarray(at, at + length),
        start,
      );
      at += length;
    }
  }
  return result;
}

function wholeRecords({ data }: Records, indices: readonly number[] = range(data.shape[0])): Cut[] {
  return indices.map((record) => ({ from: data, record, start: 0 }));
}

function pickMetadata(records: Records, indices: readonly number[]): Records {
  const { recording, time, conditions } = records;
  return {
    ...records,
    recording: recording && pick(recording, indices),
    time: time && pick(time, indices),
    conditions: conditions && mapValues(conditions, (values) => pick(values, indices)),
  };
}

/** A copy of the records at `indices`, with their metadata. */
export function selectRecords(records: Records, indices: readonly number[]): Records {
  const [count, channels, length] = checkRecords('records', records).data.shape;
  for (const [i, index] of indices.entries()) checkInteger(`indices[${i}]`, index, 0, count - 1);
  return toRecords(
    gather(wholeRecords(records, indices), range(channels), length),
    pickMetadata(records, indices),
  );
}

/** The indices of `wanted`, each a name or an index, among `count` channels. */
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

/** A copy with only the given channels, by name or index, in that order. */
export function selectChannels(records: Records, channels: readonly (string | number)[]): Records {
  const [, count, length] = checkRecords('records', records).data.shape;
  const indices = findChannels(channels, count, records.channels);
  return toRecords(gather(wholeRecords(records), indices, length), {
    ...records,
    channels: records.channels && pick(records.channels, indices),
    units: records.units && pick(records.units, indices),
  });
}

/** Joins sets of records that share a layout. Metadata that every set has is kept. */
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
  return toRecords(gather(cuts, range(layout.channelCount), layout.length), {
    ...layout,
    recording: join((set) => set.recording),
    time: join((set) => set.time),
    conditions: conditions.length > 0 ? Object.fromEntries(conditions) : undefined,
  });
}

/** How to cut records into windows. Everything counts samples. */
export interface WindowOptions {
  readonly length: number;
  /** From one window's start to the next. Default: `length`, so none overlap. */
  readonly hop?: number;
  /** Samples to skip first. Default 0. */
  readonly start?: number;
  /** Windows from each record. Default: as many as fit. */
  readonly count?: number;
}

/** A window length for recordings of `samples` or more: bursts of up to 8192 stay whole, and longer ones give at least eight windows. */
export function windowLengthFor(samples: number): number {
  return samples > 8192 ? 2 ** Math.min(Math.floor(Math.log2(samples)) - 3, 15) : samples;
}

/** Start times that lay the records of each recording one after the other. */
function endToEnd({ data, recording, sampleRate }: Records): number[] {
  const starts = range(data.shape[0]);
  for (const members of groupBy(
    range(data.shape[0]),
    (record) => recording?.[record] ?? record,
  ).values()) {
    for (const [i, record] of members.entries()) starts[record] = (i * data.shape[2]) / sampleRate;
  }
  return starts;
}

/** Records cut from longer ones. */
export interface Windows extends Records {
  readonly recording: NonNullable<Records['recording']>;
  readonly time: readonly number[];
  /** For each window, the index of the record it was cut from: `pick(labels, windows.parent)`. */
  readonly parent: readonly number[];
}

/**
 * Cuts every record into windows, which remember their recording (the record's index, if it named
 * none), start time and conditions.
 * @example
 * const windows = windowRecords(records, { length: 2048 });
 * const windowLabels = pick(labels, windows.parent);
 */
export function windowRecords(records: Records, options: WindowOptions): Windows {
  const [recordCount, channels, samples] = checkRecords('records', records).data.shape;
  const length = checkInteger('length', options?.length, 1);
  const hop = checkInteger('hop', options.hop ?? length, 1);
  const start = checkInteger('start', options.start ?? 0, 0);
  const fitting = Math.floor((samples - start - length) / hop) + 1;
  const count = checkInteger('count', options.count ?? Math.max(fitting, 1), 1);
  if (count > fitting) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `${count} window(s) of length ${length} need ${start + (count - 1) * hop + length} samples, but the records have ${samples}`,
    );
  }
  checkRecordsSize([recordCount * count, channels, length]);
  const places = range(recordCount).flatMap((record) =>
    range(count).map((i) => ({ record, start: start + i * hop })),
  );
  return cutRecords(records, places, length);
}

/** Cuts `length` samples at each of `places`. The windows remember what {@link windowRecords}' do. */
export function cutRecords(
  records: Records,
  places: readonly { readonly record: number; readonly start: number }[],
  length: number,
): Windows {
  const [count, channels, samples] = checkRecords('records', records).data.shape;
  const cuts = places.map(({ record, start }) => ({
    from: records.data,
    record: checkInteger('record', record, 0, count - 1),
    start: checkInteger('start', start, 0, samples - length),
  }));
  const parent = cuts.map(({ record }) => record);
  const metadata = pickMetadata(records, parent);
  const starts = records.time ?? endToEnd(records);
  const time = cuts.map(({ record, start }) => starts[record] + start / records.sampleRate);
  const windows = toRecords(gather(cuts, range(channels), length), metadata);
  return Object.freeze({ ...windows, recording: metadata.recording ?? parent, time, parent });
}
