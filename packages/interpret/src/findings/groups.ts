import { distance, dot, groupBy, groupMeans, mean, range, rowOf, sum } from '@shm/core';
import type { Embedded } from '../prototypes.js';

/** The classes of one condition as clouds of points. Every result is NaN for a class with too few. */
export interface Groups {
  /** The root mean square distance of a class's points from their mean. */
  radius(k: number): number;
  /** The distance between two means, less what sampling alone adds, in radii of the typical class. */
  contrast(k: number, l: number): number;
  /** That distance in standard deviations along the line between the means. */
  margin(k: number, l: number): number;
}

/** Every two classes. */
export const pairsOf = (classCount: number): [number, number][] =>
  range(classCount).flatMap((l) => range(l).map((k): [number, number] => [k, l]));

export function groupsOf({ points, classes }: Embedded, classCount: number): Groups {
  const means = groupMeans(points, classes, classCount);
  const members = groupBy(range(points.rows), (row) => classes[row]);
  const offsets = range(classCount).map((k) =>
    (members.get(k) ?? []).map((row) =>
      rowOf(points, row).map((value, c) => value - means.data[k * points.columns + c]),
    ),
  );
  const squares = offsets.map((rows) => sum(rows.map((row) => dot(row, row))));
  const variance = sum(squares) / (points.rows - members.size);
  return {
    radius: (k) => Math.sqrt(squares[k] / (offsets[k].length - 1)),
    contrast: (k, l) =>
      Math.sqrt(
        Math.max(
          distance(rowOf(means, k), rowOf(means, l)) ** 2 / variance -
            1 / offsets[k].length -
            1 / offsets[l].length,
          0,
        ),
      ),
    margin(k: number, l: number): number {
      const line = rowOf(means, k).map((value, c) => value - rowOf(means, l)[c]);
      return (
        dot(line, line) /
        Math.sqrt(mean([...offsets[k], ...offsets[l]].map((row) => dot(row, line) ** 2)))
      );
    },
  };
}
