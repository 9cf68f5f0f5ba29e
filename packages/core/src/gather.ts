import { mapValues, pick } from './lists.js';
import { allocateRecords, type RecordData, type Records } from './records.js';
import { copySignal } from './signals.js';

/** A stretch of one record. */
export interface Cut {
  readonly from: RecordData;
  readonly record: number;
  readonly start: number;
}

/** Copies `length` samples of `channels` from each cut, in float32 if all the cuts are. */
export function gather(
  cuts: readonly Cut[],
  channels: readonly number[],
  length: number,
): RecordData {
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

/** `records` with the metadata of those at `indices`, and its samples still as they were. */
export function pickMetadata(records: Records, indices: readonly number[]): Records {
  const { recording, time, conditions } = records;
  return {
    ...records,
    recording: recording && pick(recording, indices),
    time: time && pick(time, indices),
    conditions: conditions && mapValues(conditions, (values) => pick(values, indices)),
  };
}
