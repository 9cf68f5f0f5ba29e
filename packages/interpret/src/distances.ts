import { centred, multiplyTransposed } from '@shm/compute';
import { dot, type Matrix, rowOf, rowsOf } from '@shm/core';

const BLOCK_ROWS = 128;

/** Calls `visit` with the squared distances from each row to every row. It may overwrite them. */
export function forEachSquaredDistances(
  points: Matrix,
  visit: (squares: Float64Array, row: number) => void,
): void {
  // Far from the origin, the expansion of the square would cancel.
  const offsets = centred(points);
  const lengths = Float64Array.from(rowsOf(offsets), (row) => dot(row, row));
  const { columns, data } = offsets;
  for (let first = 0; first < points.rows; first += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, points.rows - first);
    const inner = multiplyTransposed(
      { rows, columns, data: data.subarray(first * columns, (first + rows) * columns) },
      offsets,
    );
    for (let r = 0; r < rows; r++) {
      const squares = rowOf(inner, r);
      for (let j = 0; j < squares.length; j++)
        squares[j] = Math.max(lengths[first + r] + lengths[j] - 2 * squares[j], 0);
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
