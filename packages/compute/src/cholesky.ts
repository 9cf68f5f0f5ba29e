import { createMatrix, dot, type Matrix, rowsOf, transpose } from '@shm/core';

/**
 * `L⁻¹`, where `L Lᵀ` is the Cholesky form of `symmetric`, which it overwrites. A matrix that is not positive
 * definite gives NaN.
 *
 * @example
 * inverseCholesky(toMatrix([[4, 0], [0, 25]])).data[3]; // 0.2
 */
export function inverseCholesky(symmetric: Matrix): Matrix {
  const lower = rowsOf(symmetric);
  // Built as columns, so that every step is an inner product.
  const inverse = createMatrix(symmetric.rows, symmetric.rows);
  const heads = lower.map((row, i) => row.subarray(0, i));
  for (const [i, row] of lower.entries()) {
    for (let j = 0; j < i; j++) row[j] = (row[j] - dot(heads[j], row)) / lower[j][j];
    row[i] = Math.sqrt(row[i] - dot(heads[i], row));
  }
  for (const [j, column] of rowsOf(inverse).entries()) {
    column[j] = 1 / lower[j][j];
    const tail = column.subarray(j);
    for (let i = j + 1; i < column.length; i++)
      column[i] = -dot(heads[i].subarray(j), tail) / lower[i][i];
  }
  return transpose(inverse);
}
