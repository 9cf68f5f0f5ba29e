import { invalidArgument } from '@shm/core';
import type { Arena, BoundKernel } from '../arena.js';
import type { Precision } from './complex.js';
import { type PassKind, passKernel } from './passes.js';

const RADICES = [4, 2, 3, 5, 7, 11, 13, 17, 19, 23];

/** The radices of a transform of `size`, or undefined if it has a prime factor above 23. */
function radicesOf(size: number): number[] | undefined {
  const radices: number[] = [];
  let rest = size;
  for (const radix of RADICES)
    for (; rest > 1 && rest % radix === 0; rest /= radix) radices.push(radix);
  return rest === 1 ? radices : undefined;
}

/**
 * Whether `size` has no prime factor above 23, so that its FFT needs no longer one.
 *
 * @example
 * [1000, 1009].map(isSmooth); // [true, false]
 */
export const isSmooth = (size: number): boolean => radicesOf(size) !== undefined;

/**
 * The smallest size of at least `minimum` that is a multiple of 4 with no prime factor above 5.
 *
 * @example
 * fastSize(1009); // 1024
 */
export function fastSize(minimum: number): number {
  let best = Infinity;
  for (let five = 1; five < Math.max(minimum, 2); five *= 5) {
    for (let odd = five; odd < Math.max(minimum, 2); odd *= 3) {
      best = Math.min(best, odd * 2 ** Math.max(Math.ceil(Math.log2(minimum / odd)), 2));
    }
  }
  return best;
}

/** Writes `exp(-2πi k / size)` for `0 <= k < size`. */
export type RootWriter = (
  k: number,
  target: Float32Array | Float64Array,
  re: number,
  im: number,
) => void;

/** Roots of unity as products from two short tables, which spares a sine and cosine each. */
export function rootsOfUnity(size: number): RootWriter {
  const bits = Math.ceil(Math.log2(size) / 2);
  const table = (step: number): Float64Array =>
    Float64Array.from({ length: 2 << bits }, (_, i) => {
      const angle = (-2 * Math.PI * (i >> 1) * step) / size;
      return i % 2 === 0 ? Math.cos(angle) : Math.sin(angle);
    });
  const [fine, coarse] = [table(1), table(1 << bits)];
  return (k, target, re, im) => {
    const f = 2 * (k & ((1 << bits) - 1));
    const c = 2 * (k >> bits);
    target[re] = fine[f] * coarse[c] - fine[f + 1] * coarse[c + 1];
    target[im] = fine[f] * coarse[c + 1] + fine[f + 1] * coarse[c];
  };
}

/** Transforms the numbers at `data` in place, overwriting as many at `scratch`. Never scales. */
export type FftRun = (data: number, scratch: number) => void;

/** A complex FFT of one size, in one arena. */
export interface FftPlan {
  readonly forward: FftRun;
  readonly inverse: FftRun;
}

interface Pass {
  readonly radix: number;
  readonly kind: PassKind;
  readonly twiddles: number;
  readonly partBytes: number;
  readonly runBytes: number;
}

function planPasses(
  arena: Arena,
  size: number,
  radices: readonly number[],
  single: boolean,
): Pass[] {
  const writeRoot = rootsOfUnity(size);
  const numberBytes = single ? 8 : 16;
  let stride = 1;
  return radices.map((radix, index) => {
    const kind =
      index === radices.length - 1 ? 'last' : single && index === 0 ? 'spread' : 'middle';
    const runs = size / stride / radix;
    const twiddles = arena.allocate(runs * (radix - 1) * numberBytes);
    const [table, start] = single ? [arena.f32, twiddles / 4] : [arena.f64, twiddles / 8];
    const group = kind === 'spread' ? 4 : 1;
    for (let p = 0; p < runs; p++) {
      const lane = p % group;
      for (let k = 1; k < radix; k++) {
        const at = start + 2 * ((p - lane) * (radix - 1) + (k - 1) * group) + lane;
        writeRoot(p * k * stride, table, at, at + group);
      }
    }
    const runBytes = stride * numberBytes;
    stride *= radix;
    return { radix, kind, twiddles, partBytes: (size / radix) * numberBytes, runBytes };
  });
}

/**
 * Plans an FFT whose size has no prime factor above 23 and, in float32, is a multiple of 16.
 * See {@link Precision} for the memory layouts.
 *
 * @throws `INVALID_ARGUMENT` for any other size.
 * @example
 * const arena = new Arena('an FFT');
 * const [data, scratch] = [arena.allocate(8 * 64), arena.allocate(8 * 64)];
 * planFft(arena, 64, 'float32').forward(data, scratch);
 */
export function planFft(arena: Arena, size: number, precision: Precision): FftPlan {
  const single = precision === 'float32';
  const radices = radicesOf(size);
  if (!radices || (single && size % 16 !== 0)) {
    throw invalidArgument(
      'size',
      size,
      'free of prime factors above 23 and, in float32, a multiple of 16',
    );
  }
  const passes = planPasses(arena, size, radices, single);
  const runner = (inverse: boolean): FftRun => {
    let kernels: BoundKernel[] | undefined;
    return (data, scratch) => {
      kernels ??= passes.map(({ radix, kind }) =>
        arena.bind(passKernel(precision, inverse, radix, kind)),
      );
      for (let i = 0, from = data; i < passes.length; i++) {
        const { kind, twiddles, partBytes, runBytes } = passes[i];
        const to = kind === 'last' || from === scratch ? data : scratch;
        kernels[i](from, to, twiddles, partBytes, runBytes);
        from = to;
      }
    };
  };
  return { forward: runner(false), inverse: runner(true) };
}
