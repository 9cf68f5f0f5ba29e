import { createRandom, sizeOf } from '@shm/core';
import ndarray, { type NdArray } from 'ndarray';

/** Seeded white noise. */
export function noise(shape: number[], seed: number = 0): NdArray<Float64Array> {
  const random = createRandom(seed);
  return ndarray(
    new Float64Array(sizeOf(shape)).map(() => random.normal()),
    shape,
  );
}

export function singleNoise(shape: number[], seed: number = 0): NdArray<Float32Array> {
  return ndarray(new Float32Array(noise(shape, seed).data), shape);
}
