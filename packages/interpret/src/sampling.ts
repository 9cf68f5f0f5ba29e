import { groupBy, range } from '@shm/core';

/** At most `count` of `items`, evenly spread, the first and the last among them. */
export function spaced<T>(items: readonly T[], count: number): T[] {
  if (items.length <= count) return [...items];
  return range(count).map(
    (i) => items[Math.round((i * (items.length - 1)) / Math.max(count - 1, 1))],
  );
}

/**
 * The indices of at most `count` rows of each label, evenly spread.
 * @example
 * spacedByClass(['ok', 'ok', 'ok', 'crack'], 2); // [0, 2, 3]
 */
export function spacedByClass(labels: ArrayLike<unknown>, count: number): number[] {
  return [...groupBy(range(labels.length), (row) => labels[row]).values()].flatMap((rows) =>
    spaced(rows, count),
  );
}
