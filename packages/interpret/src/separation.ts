import { checkLength, distance, encodeLabels, mean, rowOf, rowsOf } from '@shm/core';
import { checkPairable, checkPoints } from './checks.js';
import { forEachSquaredDistances } from './distances.js';
import { type Embedded, prototypesOf, spacingOf } from './prototypes.js';

/**
 * The prototype separation ratio: the mean distance between class means, over that from a point to
 * its own. NaN for one class.
 * @throws `NON_FINITE`, and `SHAPE_MISMATCH` unless each point has a class.
 * @example
 * separationRatio({ points: toMatrix([[0], [2], [10], [12]]), classes: [0, 0, 1, 1] }); // 10
 */
export function separationRatio({ points, classes: labels }: Embedded): number {
  const { classes, indices } = encodeLabels(labels, 'classes');
  const prototypes = prototypesOf(
    { points: checkPoints('points', points), classes: indices },
    classes.length,
  );
  return (
    spacingOf(prototypes) /
    mean(rowsOf(points).map((row, i) => distance(row, rowOf(prototypes, indices[i]))))
  );
}

/**
 * The mean silhouette, as scikit-learn's: 1 for tight, distant classes and 0 for mixed ones. NaN
 * for one class.
 * @throws `LIMIT_EXCEEDED` above 50,000 points, `NON_FINITE` and `SHAPE_MISMATCH`.
 * @example
 * const score = silhouette({ points: features, classes: encodeLabels(labels).indices });
 */
export function silhouette({ points, classes: labels }: Embedded): number {
  checkLength('classes', labels, checkPairable('points', points).rows, 'point');
  const { classes, indices } = encodeLabels(labels, 'classes');
  if (classes.length < 2) return Number.NaN;
  const [sizes, totals] = [new Float64Array(classes.length), new Float64Array(classes.length)];
  for (const k of indices) sizes[k]++;
  const values: number[] = [];
  forEachSquaredDistances(points, (squares, row) => {
    totals.fill(0);
    for (let j = 0; j < squares.length; j++) totals[indices[j]] += Math.sqrt(squares[j]);
    const own = indices[row];
    const within = totals[own] / (sizes[own] - 1);
    const outside = totals.reduce(
      (least, total, k) => (k === own ? least : Math.min(least, total / sizes[k])),
      Infinity,
    );
    // A class of one point scores 0.
    values.push((outside - within) / Math.max(outside, within) || 0);
  });
  return mean(values);
}
