import { copySignal, type Records, range } from '@shm/core';

/** Visits every signal, record by record, in one buffer that `visit` may change but not keep. */
export function eachSignal(
  { data }: Records,
  visit: (signal: Float64Array, record: number, channel: number) => void,
): void {
  const [count, channels, length] = data.shape;
  const signal = new Float64Array(length);
  for (let index = 0; index < count * channels; index++) {
    copySignal(data, index, signal);
    visit(signal, Math.floor(index / channels), index % channels);
  }
}

/** Up to `most` indices, spread evenly below `count`. */
export function spreadIndices(count: number, most: number): number[] {
  const kept = Math.min(count, most);
  return range(kept).map((i) => Math.floor((i * count) / kept));
}
