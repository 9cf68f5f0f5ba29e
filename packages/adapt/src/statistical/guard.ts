import { centred, multiplyTransposed } from '@shm/compute';
import { dot, groupBy, groupMeans, type Matrix, mean, range, selectRows, sum } from '@shm/core';
import { discriminantOf, type GaussianClasses, residualsOf } from './gaussian.js';
import { applyPrecision, squaredLengths } from './precision.js';

/** Two target clusters must keep this much of the gap between their source classes. */
const MIN_GAP_KEPT = 0.25;
/** Their gap in standard deviations. Cutting one cluster in two gives 2.7 (normal) to 3.5 (flat). */
const MIN_SEPARATION = 5;
/** The cosine between the two arrangements. One state in two conditions parts in another direction. */
const MIN_LIKENESS = 0.4;

/** Why an assignment of rows to classes is not to be believed. */
export interface Doubt {
  readonly reason: string;
  /** The class that has the least claim to be in the target. */
  readonly weakest: number;
}

function likeness(
  model: GaussianClasses,
  rows: Matrix,
  assigned: readonly number[],
  members: ReadonlyMap<number, number[]>,
): number {
  const present = [...members.keys()];
  const means = groupMeans(rows, assigned, model.means.rows);
  const [found, expected] = [means, model.means].map((points) =>
    centred(selectRows(points, present)),
  );
  const weights = applyPrecision(model.precision, expected);
  // Means of few rows differ by their noise too.
  const noise =
    sum(squaredLengths(model.precision, residualsOf(rows, assigned, means))) /
    (rows.rows - present.length);
  const size =
    sum(squaredLengths(model.precision, found)) -
    (present.length - 1) * noise * mean([...members.values()].map(({ length }) => 1 / length));
  return (
    dot(weights.data, found.data) /
    Math.sqrt(Math.max(size, 1e-12) * dot(weights.data, expected.data))
  );
}

/**
 * Why the target's rows, assigned to classes, do not show those classes again; undefined if they
 * do. Any method can cut one state into groups, but those groups are neither apart from each other
 * nor arranged as the source's classes are.
 */
export function doubtAbout(
  model: GaussianClasses,
  rows: Matrix,
  assigned: readonly number[],
): Doubt | undefined {
  const members = groupBy(range(rows.rows), (row) => assigned[row]);
  const rowsIn = (k: number): number[] => members.get(k) ?? [];
  const present = [...members.keys()].sort((a, b) => rowsIn(a).length - rowsIn(b).length);
  const { weights } = discriminantOf(model);
  const [projected, expected] = [rows, model.means].map((points) =>
    multiplyTransposed(points, weights),
  );
  const found = groupMeans(projected, assigned, model.means.rows);
  const askew = "the clusters are not arranged as the source's classes are";
  for (const [i, k] of present.entries()) {
    for (const l of present.slice(i + 1)) {
      const along = (points: Matrix, row: number): number =>
        points.data[row * points.columns + k] - points.data[row * points.columns + l];
      const gap = along(found, k) - along(found, l);
      if (!(gap > MIN_GAP_KEPT * (along(expected, k) - along(expected, l))))
        return { reason: askew, weakest: k };
      const pair = [...rowsIn(k), ...rowsIn(l)];
      const squares = sum(
        pair.map((row) => (along(projected, row) - along(found, assigned[row])) ** 2),
      );
      if (pair.length > 2 && !(gap > MIN_SEPARATION * Math.sqrt(squares / (pair.length - 2))))
        return { reason: 'the clusters are not clearly apart', weakest: k };
    }
  }
  const isAlike =
    present.length < 2 ||
    rows.rows === present.length ||
    likeness(model, rows, assigned, members) > MIN_LIKENESS;
  return isAlike ? undefined : { reason: askew, weakest: present[0] };
}
