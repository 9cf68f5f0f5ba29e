import { checkInteger } from './checks.js';
import { ShmError } from './errors.js';
import { gather, pickMetadata } from './gather.js';
import { groupBy, range } from './lists.js';
import { inheritOrigins } from './origins.js';
import { checkRecords, checkRecordsSize, type Records, toRecords } from './records.js';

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

/**
 * A window length for recordings of `samples` or more: bursts of up to 8192 stay whole, and longer
 * ones give at least eight windows.
 * @example
 * windowLengthFor(200_000); // 16384
 */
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
 * @throws `SHAPE_MISMATCH` if the windows do not fit, and `LIMIT_EXCEEDED` above 2^31 samples.
 * @example
 * const windows = windowRecords(records, { length: 256, hop: 128 });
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

/**
 * Cuts `length` samples at each of `places`. The windows remember what {@link windowRecords}' do.
 * @throws `INVALID_ARGUMENT` for a window that reaches outside the records.
 * @example
 * cutRecords(records, [{ record: 3, start: 500 }], 256).time; // [0.5]
 */
export function cutRecords(
  records: Records,
  places: readonly { readonly record: number; readonly start: number }[],
  length: number,
): Windows {
  const [count, channels, samples] = checkRecords('records', records).data.shape;
  checkInteger('length', length, 1);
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
  return inheritOrigins(
    Object.freeze({ ...windows, recording: metadata.recording ?? parent, time, parent }),
    records,
  );
}
