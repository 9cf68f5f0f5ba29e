import { type Matrix, type Random, range, rowOf } from '@shm/core';

/** Draws row indices without end: every row once, in a new order each time round. */
export function shuffledRows(count: number, random: Random): (size: number) => number[] {
  let pending: number[] = [];
  return (size) =>
    Array.from({ length: size }, () => {
      if (pending.length === 0) pending = random.shuffled(range(count));
      return pending.pop() as number;
    });
}

/** Copies rows of `matrix` into a feed, starting at the feed's row `firstRow`. */
export function copyRows(
  matrix: Matrix,
  rows: readonly number[],
  feed: Float32Array,
  firstRow: number = 0,
): void {
  for (const [i, row] of rows.entries())
    feed.set(rowOf(matrix, row), (firstRow + i) * matrix.columns);
}

/** Writes the one-hot rows of `classes` into a feed shaped `[row, class]`. */
export function writeOneHot(classes: readonly number[], feed: Float32Array): void {
  const width = feed.length / classes.length;
  feed.fill(0);
  for (const [i, index] of classes.entries()) feed[i * width + index] = 1;
}
