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
 * `(data, window, count, trend)`: takes a straight line out of float64 `data`, and multiplies the rest by `window`.
 * Both lists must be padded with zeros to a multiple of four. At `trend` lie `t` at the first two samples, then
 * `a` and `b`: the line is `a Σ data + b t Σ (t data)`.
 *
 * @example
 * const arena = new Arena('a segment');
 * const lists = [[1, 2, 3, 6], [1, 1, 1, 1], [-1.5, -0.5, 1 / 4, 0]];
 * const [data, window, meanOnly] = lists.map((list) => arena.put(Float64Array.from(list)));
 * arena.bind(centreAndWindow)(data, window, 4, meanOnly);
 * arena.doubles(data, 4); // Float64Array [-2, -1, 0, 3]
 */
export const centreAndWindow: Kernel = /* @__PURE__ */ defineKernel(
  (fn, data, window, count, trend) => {
    const { add, sub, mul, constant } = f64x2;
    const end = fn.integer(i32.add(data, i32.mul(count, 8)));
    const [total, moment] = [0, 0].map((zero) => fn.vector(constant(zero)));
    const [two, four, time] = [constant(2), constant(4), v128.load(trend)].map((value) =>
      fn.vector(value),
    );
    const cursor = fn.integer(data);
    fn.until(cursor, end, 32, () => {
      const [first, second] = [0, 16].map((offset) => fn.vector(v128.load(cursor, offset)));
      const both = fn.vector(add(first, second));
      fn.set(total, add(total, both));
      fn.set(moment, add(moment, add(mul(both, time), mul(second, two))));
      fn.set(time, add(time, four));
    });
    const [level, slope] = [total, moment].map((pair, i) =>
      fn.vector(
        mul(add(pair, f64x2.shuffle(pair, pair, [1, 0])), f64x2.broadcast(trend, 16 + 8 * i)),
      ),
    );
    fn.set(time, v128.load(trend));
    fn.until(data, end, 16, () => {
      const rest = sub(sub(v128.load(data), level), mul(slope, time));
      fn.emit(v128.store(data, 0, mul(rest, v128.load(window))));
      fn.set(time, add(time, two));
      fn.advance(window, 16);
    });
  },
);
