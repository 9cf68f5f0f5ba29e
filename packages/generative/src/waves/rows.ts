import { range } from '@shm/core';

/** The channels of a row, as views that write through. */
export function channelsOf(row: Float64Array, length: number): Float64Array[] {
  return range(row.length / length).map((c) => row.subarray(c * length, (c + 1) * length));
}

/** A new row, channel by channel. */
export function mapChannels(
  row: Float64Array,
  length: number,
  map: (signal: Float64Array, channel: number) => Float64Array,
): Float64Array {
  const result = new Float64Array(row.length);
  for (const [c, signal] of channelsOf(row, length).entries())
    result.set(map(signal, c), c * length);
  return result;
}

export const plus = (a: Float64Array, b: Float64Array): Float64Array =>
  a.map((value, i) => value + b[i]);
export const minus = (a: Float64Array, b: Float64Array): Float64Array =>
  a.map((value, i) => value - b[i]);
