import type { Arena } from '../arena.js';
import { defineKernel, type Kernel } from '../kernel.js';
import { i32 } from '../wasm/scalar.js';
import { f64x2, v128 } from '../wasm/simd.js';
import { planComplexFft } from './any-length.js';
import { planChirp } from './chirp.js';
import { type Complex, complexOps } from './complex.js';
import { type InPlaceFft, planSmoothFft } from './in-place.js';
import { isSmooth, rootsOfUnity } from './plan.js';

/** Between the half-size transform of samples taken in pairs and the real signal's spectrum. */
function defineUntangle(inverse: boolean): Kernel {
  return defineKernel((fn, low, high, twiddles, count) => {
    const ops = complexOps(fn, 'float64', inverse);
    const [sign, half] = [fn.vector(f64x2.constant(0, -0)), fn.vector(f64x2.constant(0.5))];
    const conjugate = ([z]: Complex): Complex => [fn.vector(v128.xor(z, sign))];
    const scaled = (z: Complex): Complex => (inverse ? z : ops.scale(z, half));
    fn.until(low, i32.add(low, i32.mul(count, 16)), 16, () => {
      const [a, b] = [ops.load(low), conjugate(ops.load(high))];
      const [first, second] = ops.turn(
        ops.add(a, b),
        ops.multiply(ops.sub(a, b), ops.twiddle(twiddles, 0)),
      );
      ops.store(high, 0, conjugate(scaled(second)));
      ops.store(low, 0, scaled(first));
      fn.advance(high, -16);
      fn.advance(twiddles, 16);
    });
  });
}

const untangle = /* @__PURE__ */ defineUntangle(false);
const tangle = /* @__PURE__ */ defineUntangle(true);

function planOdd(arena: Arena, size: number): InPlaceFft {
  const fft = isSmooth(size) ? planSmoothFft(arena, size) : planChirp(arena, size, (size + 1) / 2);
  const work = arena.allocate(16 * size);
  const viewsOf = (data: number): Float64Array[] => [
    arena.doubles(data, size + 1),
    arena.doubles(work, 2 * size),
  ];
  return {
    forward(data: number): void {
      const [real, full] = viewsOf(data);
      for (let i = 0; i < size; i++) {
        full[2 * i] = real[i];
        full[2 * i + 1] = 0;
      }
      fft.forward(work);
      real.set(full.subarray(0, size + 1));
      real[1] = 0;
    },
    inverse(data: number): void {
      // The real part of the transform of the doubled half spectrum is the signal.
      const [real, full] = viewsOf(data);
      full.fill(0).set(real);
      full[0] /= 2;
      full[1] = 0;
      fft.inverse(work);
      for (let i = 0; i < size; i++) real[i] = 2 * full[2 * i];
    },
  };
}

/**
 * A float64 FFT of any size between `size` real numbers and `floor(size / 2) + 1` interleaved
 * complex ones. The buffer needs room for `size + 2` numbers.
 *
 * @example
 * const arena = new Arena('an FFT');
 * const data = arena.put(Float64Array.of(1, 1, 1, 1, 0, 0));
 * planRealFft(arena, 4).forward(data);
 * arena.doubles(data, 1); // Float64Array [4]
 */
export function planRealFft(arena: Arena, size: number): InPlaceFft {
  if (size % 2 === 1) return planOdd(arena, size);
  const half = size / 2;
  const fft = planComplexFft(arena, half);
  const pairs = Math.floor(half / 2) + 1;
  const twiddles = arena.allocate(16 * pairs);
  const [table, writeRoot] = [arena.doubles(twiddles, 2 * pairs), rootsOfUnity(size)];
  for (let k = 0; k < pairs; k++) writeRoot(k, table, 2 * k, 2 * k + 1);
  return {
    forward(data: number): void {
      fft.forward(data);
      arena.f64.copyWithin(data / 8 + size, data / 8, data / 8 + 2);
      arena.bind(untangle)(data, data + 16 * half, twiddles, pairs);
    },
    inverse(data: number): void {
      arena.f64[data / 8 + 1] = 0;
      arena.f64[data / 8 + size + 1] = 0;
      arena.bind(tangle)(data, data + 16 * half, twiddles, pairs);
      fft.inverse(data);
    },
  };
}
