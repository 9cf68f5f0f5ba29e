import { axesOf, leadingAxes, multiplyTransposed, squaredNorms } from '@shm/compute';
import {
  argmax,
  argmin,
  columnMeans,
  dot,
  type Matrix,
  rowsOf,
  standardise,
  toMatrix,
  transpose,
} from '@shm/core';
import { checkPoints } from './checks.js';

/** Points on their two principal components. */
export interface Projection {
  /** `[point, 2]`. */
  readonly points: Matrix;
  /** The share of the variance along each. */
  readonly explained: readonly number[];
  /** The mean point, which lands on the origin. */
  readonly centre: Float64Array;
  /** `[2, dimension]`: unit vectors, signed as scikit-learn's. */
  readonly axes: Matrix;
}

/** Up to this many rows or columns, finding every axis exactly is less work than iterating for two. */
const EXACT_SIZE = 64;

function planeOf(rows: Matrix): Matrix {
  const isSmall = Math.min(rows.rows, rows.columns) <= EXACT_SIZE;
  const found = rowsOf((isSmall ? axesOf(rows) : leadingAxes(rows, 2)).directions);
  return toMatrix(
    [0, 1].map((i) => {
      const axis = found[i] ?? new Float64Array(rows.columns);
      const sign = Math.sign(axis[argmax(axis.map(Math.abs))]);
      return axis.map((value) => sign * value);
    }),
  );
}

/**
 * Projects points on the plane in which they vary most.
 * @throws `NON_FINITE`, and `NOT_ENOUGH_DATA` for no points.
 * @example
 * const { points, explained } = principalPlane(standardise(features));
 */
export function principalPlane(points: Matrix): Projection {
  const centre = columnMeans(checkPoints('points', points));
  // At unit size, no square overflows or vanishes.
  const { data } = points;
  const size = Math.max(data[argmax(data)], -data[argmin(data)]) || 1;
  const offsets = standardise(points, { mean: centre, scale: centre.map(() => size) });
  const axes = planeOf(offsets);
  const projected = multiplyTransposed(offsets, axes);
  const total = dot(offsets.data, offsets.data) || 1;
  const explained = Array.from(squaredNorms(transpose(projected)), (energy) => energy / total);
  for (let i = 0; i < projected.data.length; i++) projected.data[i] *= size;
  return { points: projected, explained, centre, axes };
}
