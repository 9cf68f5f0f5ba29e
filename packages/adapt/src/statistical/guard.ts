import { multiplyTransposed } from '@shm/compute';
import { groupBy, groupMeans, type Matrix, range, rowOf } from '@shm/core';
import { discriminantOf, type GaussianClasses } from './gaussian.js';

/** Two target clusters must keep this much of the gap between their source classes. */
const MIN_GAP_KEPT = 0.25;
/** Their gap in standard deviations. Cutting one cluster in two gives 2.7 (normal) to 3.5 (flat). */
const MIN_SEPARATION = 5;

/**
 * Why the target's rows, assigned to classes, do not show the source's classes again; undefined if
 * they do. Any method can cut one state into K groups, but those groups are neither apart from
 * each other nor arranged as the source's classes are.
 */
export function doubtAbout(
  model: GaussianClasses,
  rows: Matrix,
  assigned: readonly number[],
): string | undefined {
  const classCount = model.means.rows;
  const members = groupBy(range(rows.rows), (row) => assigned[row]);
  const fewest = Math.max(rows.rows / (4 * classCount), 2);
  if (range(classCount).some((k) => (members.get(k)?.length ?? 0) < fewest))
    return 'the target does not show every class';

  const { weights } = discriminantOf(model);
  const [projected, expected] = [rows, model.means].map((points) =>
    multiplyTransposed(points, weights),
  );
  const found = groupMeans(projected, assigned, classCount);
  for (const k of range(classCount)) {
    for (const l of range(k)) {
      const along = (points: Matrix, row: number): number =>
        rowOf(points, row)[k] - rowOf(points, row)[l];
      const gap = along(found, k) - along(found, l);
      if (!(gap > MIN_GAP_KEPT * (along(expected, k) - along(expected, l))))
        return "the target's clusters are not arranged as the source's classes are";
      const pair = [k, l].flatMap((index) => members.get(index) ?? []);
      const squares = pair.reduce(
        (total, row) => total + (along(projected, row) - along(found, assigned[row])) ** 2,
        0,
      );
      if (!(gap > MIN_SEPARATION * Math.sqrt(squares / (pair.length - 2))))
        return 'the target does not fall into clearly separate clusters';
    }
  }
  return undefined;
}
