import { centred, squaredDistances, squaredNorms } from '@shm/compute';
import { type Matrix, rowOf } from '@shm/core';

const BLOCK_ROWS = 64;

/** Calls `visit` with the squared distances from each row to every row. It may overwrite them. */
export function forEachSquaredDistances(
  points: Matrix,
  visit: (squares: Float64Array, row: number) => void,
): void {
  // Far from the origin, the expansion of the square would cancel.
  const offsets = centred(points);
  const { columns, data } = offsets;
  const norms = squaredNorms(offsets);
  for (let first = 0; first < points.rows; first += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, points.rows - first);
    const block = squaredDistances(
      { rows, columns, data: data.subarray(first * columns, (first + rows) * columns) },
      offsets,
      norms,
    );
    for (let r = 0; r < rows; r++) {
      const squares = rowOf(block, r);
      squares[first + r] = 0;
      visit(squares, first + r);
    }
  }
}

/** The indices of the `count` smallest values, smallest first. */
export function smallest(values: ArrayLike<number>, count: number): number[] {
  const best: number[] = [];
  let worst = Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(value < worst)) continue;
    let at = Math.min(best.length, count - 1);
    for (; at > 0 && values[best[at - 1]] > value; at--) best[at] = best[at - 1];
    best[at] = i;
    if (best.length === count) worst = values[best[count - 1]];
  }
  return best;
}
