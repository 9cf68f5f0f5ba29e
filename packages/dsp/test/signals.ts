import { createRandom } from '@shm/core';

export function noise(length, seed = 0) {
  const random = createRandom(seed);
  return Float64Array.from({ length }, () => random.normal());
}

export const peak = (values) => values.reduce((largest, x) => Math.max(largest, Math.abs(x)), 0);
export const sampled = (length, f) => Float64Array.from({ length }, (_, i) => f(i));
