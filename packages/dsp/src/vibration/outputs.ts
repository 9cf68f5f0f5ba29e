import { range } from '@shm/core';
import { type Batch, signalAt } from '../batch.js';

/** The number of channels: the axis before the samples. Any axes before that are repeats of the test. */
export const channelCount = ({ shape }: Batch): number => shape.at(-1) ?? 1;

/** Every `[i, j]` with `i <= j`. */
export function upperPairs(count: number): number[][] {
  return range(count).flatMap((j) => range(j + 1).map((i) => [i, j]));
}

/** Where `[i, j]`, in either order, stands in {@link upperPairs}. */
export function pairIndex(i: number, j: number): number {
  return i <= j ? (j * (j + 1)) / 2 + i : pairIndex(j, i);
}

/** The mean over the repeats of what `measure` makes of each one's channels. */
export function meanOverRepeats(
  batch: Batch,
  measure: (channels: Float64Array[]) => Float64Array[],
): Float64Array[] {
  const channels = channelCount(batch);
  const repeats = batch.count / channels;
  let totals: Float64Array[] | undefined;
  for (const repeat of range(repeats)) {
    const parts = measure(range(channels).map((c) => signalAt(batch, repeat * channels + c)));
    totals ??= parts.map(({ length }) => new Float64Array(length));
    for (const [p, total] of totals.entries())
      for (let k = 0; k < total.length; k++) total[k] += parts[p][k] / repeats;
  }
  return totals ?? [];
}
