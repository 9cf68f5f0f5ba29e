import { multiplyTransposed } from '@shm/compute';
import {
  checkLength,
  distance,
  dot,
  groupMeans,
  type Matrix,
  mapMatrix,
  mean,
  rowOf,
  rowsOf,
} from '@shm/core';

/** Points in a classifier's own space, each with the index of its class. */
export interface Embedded {
  readonly points: Matrix;
  /** True for the source; predicted for the target. */
  readonly classes: readonly number[];
  /** Which points count towards their prototype (SPADA's Eq. 24). Default: all. */
  readonly confident?: readonly boolean[];
}

/**
 * `[class, dimension]`: the mean confident point of each class (Eq. 23, 25); NaN for a class with
 * none.
 * @example
 * prototypesOf({ points: toMatrix([[1], [3], [8]]), classes: [0, 0, 1] }, 2).data; // Float64Array [2, 8]
 */
export function prototypesOf({ points, classes, confident }: Embedded, classCount: number): Matrix {
  checkLength('classes', classes, points.rows, 'point');
  return groupMeans(
    points,
    classes.map((k, row) => (confident?.[row] === false ? -1 : k)),
    classCount,
  );
}

/** The distance between each row of `a` and the same row of `b`. */
export function rowDistances(a: Matrix, b: Matrix): number[] {
  return rowsOf(a).map((row, k) => distance(row, rowOf(b, k)));
}

/** The mean distance between two prototypes, over the classes that have one. */
export function spacingOf(prototypes: Matrix): number {
  const known = rowsOf(prototypes).filter((row) => !Number.isNaN(row[0]));
  return mean(known.flatMap((a, k) => known.slice(0, k).map((b) => distance(a, b))));
}

/**
 * For each class, the distance between its source and target prototypes (Eq. 32), as a fraction of
 * the mean distance between source classes. NaN for a class that the target lacks.
 * @example
 * const worst = classes[argmax(prototypeGaps(source, target, classes.length))];
 */
export function prototypeGaps(source: Embedded, target: Embedded, classCount: number): number[] {
  const [from, to] = [source, target].map((domain) => prototypesOf(domain, classCount));
  const spacing = spacingOf(from);
  return rowDistances(from, to).map((gap) => gap / spacing);
}

/**
 * `[point, prototype]`: cosine similarities (Eq. 27, 33). A zero vector gives 0, and a missing
 * prototype NaN.
 * @example
 * const cosines = prototypeSimilarity(target.points, prototypesOf(source, classes.length));
 */
export function prototypeSimilarity(points: Matrix, prototypes: Matrix): Matrix {
  checkLength('a prototype', rowOf(prototypes, 0), points.columns, 'dimension of the points');
  const [a, b] = [points, prototypes].map((matrix) =>
    rowsOf(matrix).map((row) => Math.sqrt(dot(row, row)) || 1),
  );
  return mapMatrix(
    multiplyTransposed(points, prototypes),
    (inner, row, k) => inner / a[row] / b[k],
  );
}
