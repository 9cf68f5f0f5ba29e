import { complexOps, defineKernel, f32x4, i32, type Kernel, type Vector, v128 } from '@shm/compute';
import { range } from '@shm/core';

/**
 * Multiplies a spectrum by a band and folds the product into a shorter spectrum, which decimates
 * it. Sizes count bytes of complex data and are powers of two.
 */
export const filterAndFold: Kernel = /* @__PURE__ */ defineKernel(
  (fn, from, fromBytes, to, toBytes, band, bandEnd, bin) => {
    const ops = complexOps(fn, 'float32');
    const zero = fn.vector(f32x4.constant(0));
    const cursor = fn.integer(to);
    fn.until(cursor, i32.add(to, toBytes), 32, () => ops.store(cursor, 0, [zero, zero]));
    const [fromMask, toMask] = [fn.integer(i32.sub(fromBytes, 1)), fn.integer(i32.sub(toBytes, 1))];
    fn.until(band, bandEnd, 16, () => {
      const target = fn.integer(i32.add(to, i32.and(bin, toMask)));
      const value = ops.load(fn.integer(i32.add(from, i32.and(bin, fromMask))));
      ops.store(target, 0, ops.scale(value, fn.vector(v128.load(band)), ops.load(target)));
      fn.advance(bin, 32);
    });
  },
);

/** Writes the modulus of complex data as a real line. */
export const modulus: Kernel = /* @__PURE__ */ defineKernel((fn, data, bytes, line) => {
  const ops = complexOps(fn, 'float32');
  fn.until(data, i32.add(data, bytes), 32, () => {
    const [re, im] = ops.load(data);
    fn.emit(v128.store(line, 0, f32x4.sqrt(f32x4.multiplyAdd(re, re, f32x4.mul(im, im)))));
    fn.advance(line, 16);
  });
});

/** Writes a real line, times the factor at `scale`, as complex data. */
export const widen: Kernel = /* @__PURE__ */ defineKernel((fn, line, data, bytes, scale) => {
  const ops = complexOps(fn, 'float32');
  const [zero, factor] = [fn.vector(f32x4.constant(0)), fn.vector(f32x4.broadcast(scale))];
  fn.until(data, i32.add(data, bytes), 32, () => {
    ops.store(data, 0, [f32x4.mul(v128.load(line), factor), zero]);
    fn.advance(line, 16);
  });
});

/** Low-pass filters a line at frames `hop` bytes apart, four frames at a time. */
export const averageFrames: Kernel = /* @__PURE__ */ defineKernel(
  (fn, line, hop, taps, tapsEnd, to, toEnd) => {
    const hops = range(4).map((frame) => fn.integer(i32.mul(hop, frame)));
    fn.until(to, toEnd, 16, () => {
      const sums = hops.map(() => fn.vector(f32x4.constant(0)));
      const [tap, sample] = [fn.integer(taps), fn.integer(line)];
      fn.until(tap, tapsEnd, 32, () => {
        const [first, second] = [0, 16].map((offset) => fn.vector(v128.load(tap, offset)));
        for (const [frame, total] of sums.entries()) {
          const at = fn.integer(i32.add(sample, hops[frame]));
          const pair = f32x4.multiplyAdd(
            first,
            v128.load(at),
            f32x4.mul(second, v128.load(at, 16)),
          );
          fn.set(total, f32x4.add(total, pair));
        }
        fn.advance(sample, 32);
      });
      const pairUp = (a: Vector, b: Vector): Vector =>
        fn.vector(f32x4.add(f32x4.shuffle(a, b, [0, 2, 4, 6]), f32x4.shuffle(a, b, [1, 3, 5, 7])));
      fn.emit(v128.store(to, 0, pairUp(pairUp(sums[0], sums[1]), pairUp(sums[2], sums[3]))));
      fn.advance(line, i32.mul(hop, 4));
    });
  },
);
