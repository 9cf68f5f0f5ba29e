import { checkChoice, checkInteger, range, ShmError, sum } from '@shm/core';
import { batchOf } from './batch.js';
import {
  type Complex,
  magnitude,
  minus,
  over,
  plus,
  polar,
  polynomialAt,
  squareRoot,
  times,
} from './complex.js';
import type { Extension } from './extend.js';
import { polyphase } from './filters/polyphase.js';
import { BLOCK } from './filters/stage.js';
import { collect, type Input, type Series } from './results.js';

/** All roots at once, by Durand and Kerner's iteration. */
function rootsOf(coefficients: readonly number[]): Complex[] {
  const degree = coefficients.length - 1;
  const roots = range(degree).map((k) => polar(0.4, (2 * Math.PI * k) / degree + 0.4));
  for (let round = 0; round < 200; round++) {
    for (const [k, root] of roots.entries()) {
      const others = roots.reduce<Complex>(
        (product, other, j) => (j === k ? product : times(product, minus(root, other))),
        [coefficients[degree], 0],
      );
      roots[k] = minus(root, over(polynomialAt(coefficients, root), others));
    }
  }
  return roots;
}

const designed: Float64Array[] = [];

/** The minimum-phase factor of Daubechies' polynomial, with `order` vanishing moments. */
function design(order: number): Float64Array {
  const binomials = [1];
  for (let k = 1; k < order; k++) binomials.push((binomials[k - 1] * (order - 1 + k)) / k);
  const zeros = rootsOf(binomials).map((y) => {
    const middle = minus([1, 0], times([2, 0], y));
    const z = plus(middle, squareRoot(minus(times(middle, middle), [1, 0])));
    return magnitude(z) < 1 ? z : over([1, 0], z);
  });
  let taps: Complex[] = [[1, 0]];
  for (const zero of [...zeros, ...range(order).map((): Complex => [-1, 0])]) {
    taps = range(taps.length + 1).map((i) =>
      minus(taps[i] ?? [0, 0], times(zero, taps[i - 1] ?? [0, 0])),
    );
  }
  const gain = sum(taps.map(([re]) => re)) / Math.SQRT2;
  return Float64Array.from(taps, ([re]) => re / gain);
}

/**
 * The reconstruction filters of `db{order}`, for an order from 1 to 16.
 *
 * @example
 * const { low, high } = daubechiesFilters(4); // 8 taps each
 */
export function daubechiesFilters(order: number): {
  readonly low: Float64Array;
  readonly high: Float64Array;
} {
  designed[checkInteger('order', order, 1, 16)] ??= design(order);
  const low = designed[order].slice();
  return { low, high: low.toReversed().map((tap, i) => (i % 2 ? -tap : tap)) };
}

/** Options of {@link waveletDecompose}. */
export interface WaveletOptions {
  /** 4, the default, is PyWavelets' `db4`, with 8 taps. */
  readonly order?: number;
  /** Default: as many as leave the last level longer than the filter. */
  readonly levels?: number;
  /** Default `'symmetric'`. */
  readonly mode?: Exclude<Extension, 'odd'>;
}

/**
 * The multi-level Daubechies transform, as `pywt.wavedec`: the approximation, then the details from coarse to fine.
 *
 * @throws `NON_FINITE` for NaN or Infinity.
 * @example
 * const [approximation, ...details] = waveletDecompose(signal, { levels: 4 });
 */
export function waveletDecompose<I extends Input>(x: I, options: WaveletOptions = {}): Series<I>[] {
  const batch = batchOf('x', x);
  const { low, high } = daubechiesFilters(options.order ?? 4);
  const mode = checkChoice('mode', options.mode ?? 'symmetric', [
    'symmetric',
    'reflect',
    'periodic',
    'zero',
  ]);
  const levels = checkInteger(
    'levels',
    options.levels ?? Math.max(Math.floor(Math.log2(batch.length / (low.length - 1))), 0),
    0,
    64,
  );
  const lengths = [batch.length];
  for (let level = 0; level < levels; level++) lengths.unshift((lengths[0] + low.length - 1) >> 1);
  const [smooth, rough] = [low, high].map((taps) => polyphase(taps.toReversed(), 1, 2));
  return collect<I>(
    batch,
    [lengths[0], ...lengths.slice(0, -1)],
    (index, approximation, ...details) => {
      // Each finer approximation waits in the place of its own detail, so nothing else is allocated.
      const approximations = [approximation, ...details.slice(1), batch.peek(index)];
      if (levels === 0) approximation.set(approximations[1]);
      for (let level = levels - 1; level >= 0; level--)
        smooth(approximations[level + 1], 1, approximations[level], mode);
      for (const [level, detail] of details.entries())
        rough(approximations[level + 1], 1, detail, mode);
    },
  );
}

/**
 * The inverse of {@link waveletDecompose}, as `pywt.waverec`. Give `length` if the signal's was odd.
 *
 * @throws `SHAPE_MISMATCH` if the levels do not fit each other under this order.
 * @example
 * const levels = waveletDecompose(signal, { levels: 4 });
 * levels[4].fill(0);
 * const smoothed = waveletReconstruct(levels, { length: signal.length });
 */
export function waveletReconstruct<I extends Input>(
  coefficients: readonly I[],
  options: { readonly order?: number; readonly length?: number } = {},
): Series<I> {
  const { low, high } = daubechiesFilters(options.order ?? 4);
  checkInteger('the number of coefficient arrays', coefficients?.length, 1);
  const [coarsest, ...details] = coefficients.map((level, i) =>
    batchOf(`coefficients[${i}]`, level),
  );
  const full = details.reduce((length, detail, i) => {
    if (
      detail.count === coarsest.count &&
      (length === detail.length || length === detail.length + 1)
    )
      return 2 * detail.length - low.length + 2;
    throw new ShmError(
      'SHAPE_MISMATCH',
      `coefficients[${i + 1}] has ${detail.count} × ${detail.length} values where ${coarsest.count} × ${length} are needed; check the order`,
    );
  }, coarsest.length);
  const [smooth, rough] = [low, high].map((taps) => polyphase(taps, 2, 1));
  const finer = details
    .slice(0, -1)
    .map(({ length }) => new Float64Array(2 * length - low.length + 2));
  const addend = new Float64Array(Math.min(BLOCK, full));
  return collect<I>(
    coarsest,
    [checkInteger('length', options.length ?? full, 1, full)],
    (index, out) => {
      let current = coarsest.peek(index);
      if (details.length === 0) out.set(current.subarray(0, out.length));
      for (const [level, batch] of details.entries()) {
        const [next, detail] = [finer[level] ?? out, batch.peek(index)];
        for (let done = 0; done < next.length; done += BLOCK) {
          const part = next.subarray(done, done + BLOCK);
          smooth(current, low.length - 2 + done, part, 'zero');
          rough(detail, low.length - 2 + done, addend.subarray(0, part.length), 'zero');
          for (let i = 0; i < part.length; i++) part[i] += addend[i];
        }
        current = next;
      }
    },
  )[0];
}
