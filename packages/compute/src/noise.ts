import type { Random } from '@shm/core';
import type { Arena } from './arena.js';
import { defineKernel } from './kernel.js';
import { f32x4, i32x4, v128 } from './wasm/simd.js';

/** Four sfc32 generators side by side. */
const uniformKernel = /* @__PURE__ */ defineKernel((fn, state, to, end) => {
  const [a, b, c, counter, one, unit] = [0, 16, 32, 48, 64, 80].map((offset) =>
    fn.vector(v128.load(state, offset)),
  );
  const { add, shiftLeft, shiftRightUnsigned } = i32x4;
  fn.until(to, end, 16, () => {
    const word = fn.vector(add(add(a, b), counter));
    fn.set(counter, add(counter, one));
    fn.set(a, v128.xor(b, shiftRightUnsigned(b, 9)));
    fn.set(b, add(c, shiftLeft(c, 3)));
    fn.set(c, add(v128.or(shiftLeft(c, 21), shiftRightUnsigned(c, 11)), word));
    fn.emit(v128.store(to, 0, f32x4.mul(i32x4.toFloat(shiftRightUnsigned(word, 8)), unit)));
  });
  for (const [i, value] of [a, b, c, counter].entries()) fn.emit(v128.store(state, 16 * i, value));
});

/** Writes `count` float32 numbers, rounded up to a multiple of four, at `address`. */
export type NoiseWriter = (address: number, count: number) => void;

/**
 * A stream of uniform numbers on [0, 1) inside an arena, seeded from `random`.
 *
 * @example
 * const arena = new Arena('noise');
 * createNoise(arena, createRandom(1))(arena.allocate(4 * 64), 64);
 */
export function createNoise(arena: Arena, random: Random): NoiseWriter {
  const state = new Float32Array(24).fill(2 ** -24, 20);
  const words = new Uint32Array(state.buffer).fill(1, 16, 20);
  for (let i = 0; i < 16; i++) words[i] = random.integer(2 ** 32);
  const address = arena.put(state);
  return (to, count) => arena.bind(uniformKernel)(address, to, to + 4 * count);
}
