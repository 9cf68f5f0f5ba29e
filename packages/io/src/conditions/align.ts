import {
  checkNumber,
  checkRecords,
  invalidArgument,
  pick,
  quantile,
  type Records,
  range,
  toRecords,
} from '@shm/core';
import type { ConditionLog } from './log.js';

/** How to read a log at the records' times. Everything is in seconds. */
export interface AlignOptions {
  /** How far the log's clock is ahead of the records'. Default 0. */
  readonly clockOffset?: number;
  /** A longer gap between readings is not bridged. Default: three usual steps, and at least three hours. */
  readonly maxGap?: number;
  /** For a structure that lags the air: adds each condition as it was this long before, named like `temperature 6 h earlier`. */
  readonly lags?: readonly number[];
}

function interpolator(
  log: ConditionLog,
  readings: readonly number[],
  maxGap?: number,
): (at: number) => number {
  const known = range(readings.length).filter((i) => Number.isFinite(readings[i]));
  const [time, values] = [pick(log.time, known), pick(readings, known)];
  const step =
    quantile(
      time.slice(1).map((later, i) => later - time[i]),
      0.5,
    ) || 0;
  const longest = maxGap ?? Math.max(3 * step, 3 * 3600);
  return (at) => {
    let [before, after] = [-1, time.length];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      if (time[middle] <= at) before = middle;
      else after = middle;
    }
    const gap = time[after] - time[before];
    if (gap <= longest)
      return values[before] + ((at - time[before]) / gap) * (values[after] - values[before]);
    // Beside a gap or an end of the log, a reading holds for half a step.
    const near = [before, after].find((i) => Math.abs(time[i] - at) <= Math.min(step, longest) / 2);
    return near === undefined ? Number.NaN : values[near];
  };
}

/**
 * The records, with each condition of the log interpolated to their `time`; NaN where the log has a
 * gap.
 * @throws `INVALID_ARGUMENT` if the records have no `time`.
 * @example
 * const log = { time: [0, 3600], conditions: { temperature: [10, 14] } };
 * const timed = toRecords([[signal]], { sampleRate: 1000, time: [1800] });
 * withConditions(timed, log).conditions; // { temperature: [12] }
 */
export function withConditions(
  records: Records,
  log: ConditionLog,
  options: AlignOptions = {},
): Records {
  const { time } = checkRecords('records', records);
  if (!time)
    throw invalidArgument('records.time', time, 'the start of each record, in seconds since 1970');
  const offset = checkNumber('clockOffset', options.clockOffset ?? 0);
  const maxGap =
    options.maxGap === undefined ? undefined : checkNumber('maxGap', options.maxGap, 0);
  const lags = [0, ...(options.lags ?? []).map((lag, i) => checkNumber(`lags[${i}]`, lag, 0))];
  const aligned = Object.entries(log.conditions).flatMap(([name, readings]) => {
    const read = interpolator(log, readings, maxGap);
    return lags.map((lag) => [
      lag > 0 ? `${name} ${lag / 3600} h earlier` : name,
      time.map((at) => read(at + offset - lag)),
    ]);
  });
  return toRecords(records.data, {
    ...records,
    conditions: { ...records.conditions, ...Object.fromEntries(aligned) },
  });
}
