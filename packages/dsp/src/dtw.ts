import { Arena, defineKernel, f64x2, i32, type Kernel, type Vector, v128 } from '@shm/compute';
import { checkChoice, checkInteger, range, ShmError } from '@shm/core';
import { type Batch, batchOf, pairUp, type Signal } from './batch.js';
import { type Input, type Scalar, toScalar } from './results.js';

/** Options of dynamic time warping. */
export interface DtwOptions {
  /** The most samples that the path may stray from the diagonal, beyond any difference in length. Default: no limit. */
  readonly band?: number;
  /** `squared`, the default, gives the root of the summed squares; `absolute` gives the summed differences. */
  readonly cost?: 'squared' | 'absolute';
}

const MAX_CELLS = 2e11;

/** The cells of one anti-diagonal depend only on the two before it, so they run side by side. */
function defineDiagonal(squared: boolean): Kernel {
  return defineKernel((fn, out, last, beforeLast, a, b, bytes) => {
    const at = fn.integer(0);
    fn.until(at, bytes, 16, () => {
      const load = (base: typeof at, offset: number = 0): Vector =>
        v128.load(i32.add(base, at), offset);
      const gap = fn.vector(f64x2.sub(load(a), load(b)));
      const cheapest = f64x2.min(f64x2.min(load(last), load(last, 8)), load(beforeLast));
      fn.emit(
        v128.store(
          i32.add(out, at),
          0,
          f64x2.add(cheapest, squared ? f64x2.mul(gap, gap) : f64x2.abs(gap)),
        ),
      );
    });
  });
}

const KERNELS = {
  squared: /* @__PURE__ */ defineDiagonal(true),
  absolute: /* @__PURE__ */ defineDiagonal(false),
};

interface Warper {
  distance(first: number, second: number): number;
  /** The cumulative cost at a cell of the last pair, if all diagonals were kept. */
  costAt(i: number, j: number): number;
}

function createWarper(a: Batch, b: Batch, options: DtwOptions, keepAll: boolean): Warper {
  const [n, m] = [a.length, b.length];
  const band = checkInteger('band', options.band ?? Math.max(n, m), 0);
  const cost = checkChoice('cost', options.cost ?? 'squared', ['squared', 'absolute']);
  const [ahead, behind] = [band + Math.max(n - m, 0), band + Math.max(m - n, 0)];
  const lowest = (d: number): number => Math.max(0, d - m + 1, (d - behind + 1) >> 1);
  const highest = (d: number): number => Math.min(n - 1, d, (d + ahead) >> 1);
  const width = Math.min(n, m, Math.ceil((ahead + behind) / 2) + 1);
  if (width * (n + m) > MAX_CELLS)
    throw new ShmError(
      'LIMIT_EXCEEDED',
      `warping ${n} samples onto ${m} needs over ${MAX_CELLS} steps; give a narrower band`,
    );

  const arena = new Arena('the warping path');
  const [x, y] = [arena.allocate(8 * n), arena.allocate(8 * m)];
  const rows = keepAll ? n + m + 1 : 3;
  const store = arena.allocate(8 * rows * (width + 4)) / 8;
  // Each diagonal has a cell of Infinity on both sides.
  const cell = (d: number, i: number): number =>
    store + ((d + 2) % rows) * (width + 4) + 1 + i - Math.max(lowest(d), 0);
  const [memory, run] = [arena.f64, arena.bind(KERNELS[cost])];
  return {
    distance(first: number, second: number): number {
      a.read(first, arena.doubles(x, n));
      b.read(second, arena.doubles(y, m));
      arena.doubles(y, m).reverse();
      memory.fill(Infinity, store, store + 2 * (width + 4))[cell(-2, -1)] = 0;
      for (let d = 0; d < n + m - 1; d++) {
        const low = lowest(d);
        const count = highest(d) - low + 1;
        const out = cell(d, low);
        run(
          8 * out,
          8 * cell(d - 1, low - 1),
          8 * cell(d - 2, low - 1),
          x + 8 * low,
          y + 8 * (m - 1 - d + low),
          8 * count,
        );
        memory[out - 1] = Infinity;
        memory[out + count] = Infinity;
      }
      const total = memory[cell(n + m - 2, n - 1)];
      return cost === 'squared' ? Math.sqrt(total) : total;
    },
    costAt: (i, j) =>
      i >= lowest(i + j) && i <= highest(i + j) ? memory[cell(i + j, i)] : Infinity,
  };
}

/**
 * The dynamic time warping distance, in memory linear in the lengths. Batches broadcast.
 *
 * @example
 * dtw([0, 1, 2, 2], [0, 0, 1, 2], { band: 2 }); // 0
 */
export function dtw<X extends Input, Y extends Input>(
  x: X,
  y: Y,
  options: DtwOptions = {},
): Scalar<X | Y> {
  const [a, b] = [batchOf('x', x), batchOf('y', y)];
  const pairs = pairUp(a, b);
  const warper = createWarper(a, b, options, false);
  return toScalar<X | Y>(
    pairs,
    range(pairs.count).map((index) => warper.distance(...pairs.indices(index))),
  );
}

/**
 * The distance of {@link dtw}, and the pairs of sample indices that it matches.
 *
 * @example
 * dtwPath([0, 1], [0, 0, 1]).path; // [[0, 0], [0, 1], [1, 2]]
 */
export function dtwPath(
  x: Signal,
  y: Signal,
  options: DtwOptions = {},
): { readonly distance: number; readonly path: [number, number][] } {
  const { distance, costAt } = createWarper(batchOf('x', x), batchOf('y', y), options, true);
  const result = distance(0, 0);
  const path: [number, number][] = [[x.length - 1, y.length - 1]];
  for (let [i, j] = path[0]; i + j > 0; path.push([i, j])) {
    const steps = [
      [i - 1, j - 1],
      [i - 1, j],
      [i, j - 1],
    ].filter((step) => Math.min(...step) >= 0);
    [i, j] = steps.reduce((best, step) =>
      costAt(step[0], step[1]) < costAt(best[0], best[1]) ? step : best,
    );
  }
  return { distance: result, path: path.reverse() };
}
