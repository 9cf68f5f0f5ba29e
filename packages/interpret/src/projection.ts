import { axesOf, centred, leadingAxes, multiplyTransposed } from '@shm/compute';
import {
  argmax,
  columnMeans,
  dot,
  type Matrix,
  mapMatrix,
  rowsOf,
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
  const peak = rows.data.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0) || 1;
  const scaled = mapMatrix(rows, (value) => value / peak);
  const isSmall = Math.min(rows.rows, rows.columns) <= EXACT_SIZE;
  const found = rowsOf((isSmall ? axesOf(scaled) : leadingAxes(scaled, 2)).directions);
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
  const offsets = centred(points);
  const axes = planeOf(offsets);
  const projected = multiplyTransposed(offsets, axes);
  const total = dot(offsets.data, offsets.data) || 1;
  return {
    points: projected,
    explained: rowsOf(transpose(projected)).map((scores) => dot(scores, scores) / total),
    centre,
    axes,
  };
}
