import { createMatrix, type Matrix } from '@shm/core';

const BLOCK_ROWS = 512;

/** Maps rows a block at a time, so that what lies between stays small however many they are. */
export function inBlocks(matrix: Matrix, map: (block: Matrix) => Matrix): Matrix {
  const { rows, columns, data } = matrix;
  if (rows <= BLOCK_ROWS) return map(matrix);
  let result: Matrix | undefined;
  for (let first = 0; !result || first < rows; first += BLOCK_ROWS) {
    const end = Math.min(first + BLOCK_ROWS, rows);
    const block = map({
      rows: end - first,
      columns,
      data: data.subarray(first * columns, end * columns),
    });
    result ??= createMatrix(rows, block.columns);
    result.data.set(block.data, first * block.columns);
  }
  return result;
}
