import { multiplyTransposed } from '@shm/compute';
import {
  columnMeans,
  firstNonFinite,
  type Matrix,
  mapMatrix,
  rowsOf,
  ShmError,
  sum,
  toMatrix,
} from '@shm/core';
import { SingularValueDecomposition } from 'ml-matrix';

/** Points on their two principal components. */
export interface Projection {
  /** `[point, 2]`. */
  readonly points: Matrix;
  /** The share of the variance along each. */
  readonly explained: readonly number[];
}

/** Projects points on the plane in which they vary most. */
export function principalPlane(points: Matrix): Projection {
  // The decomposition would never return.
  if (firstNonFinite(points.data) >= 0)
    throw new ShmError('NON_FINITE', 'points holds NaN or Infinity');
  const centre = columnMeans(points);
  const centred = mapMatrix(points, (value, _, c) => value - centre[c]);
  const { rightSingularVectors, diagonal } = new SingularValueDecomposition(rowsOf(centred), {
    autoTranspose: true,
  });
  const axes = [0, 1].map((i) =>
    i < rightSingularVectors.columns ? rightSingularVectors.getColumn(i) : centre.map(() => 0),
  );
  const total = sum(diagonal.map((value) => value ** 2)) || 1;
  return {
    points: multiplyTransposed(centred, toMatrix(axes)),
    explained: [0, 1].map((i) => (diagonal[i] ?? 0) ** 2 / total),
  };
}
