import type { Matrix } from '@shm/core';
import { multiplyTransposed } from './products.js';

/**
 * The squared length of each row.
 *
 * @example
 * squaredNorms(toMatrix([[3, 4], [1, 0]])); // Float64Array [25, 1]
 */
export function squaredNorms({ rows, columns, data }: Matrix): Float64Array {
  const squares = new Float64Array(rows);
  for (let r = 0, at = 0; r < rows; r++) {
    let total = 0;
    for (let c = 0; c < columns; c++) total += data[at++] ** 2;
    squares[r] = total;
  }
  return squares;
}

/**
 * `[row of a, row of b]`: the squared distance between every two rows. It works from inner products,
 * so centre rows that lie far from the origin first.
 *
 * @param bNorms {@link squaredNorms} of `b`, for a caller that meets the same `b` again and again.
 * @example
 * squaredDistances(toMatrix([[0, 0]]), toMatrix([[3, 4], [1, 0]])).data; // Float64Array [25, 1]
 */
export function squaredDistances(
  a: Matrix,
  b: Matrix,
  bNorms: Float64Array = squaredNorms(b),
): Matrix {
  const aNorms = squaredNorms(a);
  const squares = multiplyTransposed(a, b);
  const { data } = squares;
  for (let i = 0, at = 0; i < a.rows; i++)
    for (let j = 0; j < b.rows; j++, at++)
      data[at] = Math.max(aNorms[i] + bNorms[j] - 2 * data[at], 0);
  return squares;
}
