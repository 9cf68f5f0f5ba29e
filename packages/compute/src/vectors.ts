import { complexOps } from './fft/complex.js';
import { defineKernel, type Kernel } from './kernel.js';
import { i32 } from './wasm/scalar.js';
import { f64x2, v128 } from './wasm/simd.js';

function defineProduct(conjugate: boolean): Kernel {
  return defineKernel((fn, to, from, factors, count) => {
    const ops = complexOps(fn, 'float64', conjugate);
    fn.until(to, i32.add(to, i32.mul(count, 16)), 16, () => {
      ops.store(to, 0, ops.multiply(ops.load(from), ops.twiddle(factors, 0)));
      fn.advance(from, 16);
      fn.advance(factors, 16);
    });
  });
}

/**
 * `(to, from, factors, count)`: `to = from × factors`, on interleaved float64 complex numbers.
 *
 * @example
 * const arena = new Arena('a square');
 * const z = arena.put(Float64Array.of(1, 1));
 * arena.bind(multiplySpectrum)(z, z, z, 1);
 * arena.doubles(z, 2); // Float64Array [0, 2]
 */
export const multiplySpectrum: Kernel = /* @__PURE__ */ defineProduct(false);

/** The same with the factors conjugated. */
export const multiplyConjugate: Kernel = /* @__PURE__ */ defineProduct(true);

/**
 * `(total, a, b, count)`: `total += conj(a) b`, on interleaved float64 complex numbers.
 *
 * @example
 * const arena = new Arena('a power');
 * const [total, z] = [arena.allocate(16), arena.put(Float64Array.of(3, 4))];
 * arena.bind(addCrossSpectrum)(total, z, z, 1);
 * arena.doubles(total, 1); // Float64Array [25]
 */
export const addCrossSpectrum: Kernel = /* @__PURE__ */ defineKernel((fn, total, a, b, count) => {
  const ops = complexOps(fn, 'float64', true);
  fn.until(total, i32.add(total, i32.mul(count, 16)), 16, () => {
    ops.store(total, 0, ops.add(ops.load(total), ops.multiply(ops.load(b), ops.twiddle(a, 0))));
    fn.advance(a, 16);
    fn.advance(b, 16);
  });
});

/**
 * `(data, window, count, share)`: `data = (data - share × sum(data)) × window` in float64, where
 * `share` is an address. Both lists must be padded with zeros to a multiple of four.
 *
 * @example
 * const arena = new Arena('a segment');
 * const [data, window, share] = [[1, 2, 3, 6], [1, 1, 1, 1], [1 / 4]].map((list) => arena.put(Float64Array.from(list)));
 * arena.bind(centreAndWindow)(data, window, 4, share);
 * arena.doubles(data, 4); // Float64Array [-2, -1, 0, 3]
 */
export const centreAndWindow: Kernel = /* @__PURE__ */ defineKernel(
  (fn, data, window, count, share) => {
    const end = fn.integer(i32.add(data, i32.mul(count, 8)));
    const sums = [0, 16].map(() => fn.vector(f64x2.constant(0)));
    const cursor = fn.integer(data);
    fn.until(cursor, end, 32, () => {
      for (const [i, total] of sums.entries())
        fn.set(total, f64x2.add(total, v128.load(cursor, 16 * i)));
    });
    const pair = fn.vector(f64x2.add(sums[0], sums[1]));
    const centre = fn.vector(
      f64x2.mul(f64x2.add(pair, f64x2.shuffle(pair, pair, [1, 0])), f64x2.broadcast(share)),
    );
    fn.until(data, end, 16, () => {
      fn.emit(
        v128.store(data, 0, f64x2.mul(f64x2.sub(v128.load(data), centre), v128.load(window))),
      );
      fn.advance(window, 16);
    });
  },
);
