import { multiplyTransposed } from '@shm/compute';
import {
  argmax,
  columnMeans,
  createMatrix,
  createRandom,
  dot,
  type Matrix,
  mapMatrix,
  rowsOf,
  toMatrix,
  transpose,
} from '@shm/core';
import { EigenvalueDecomposition } from 'ml-matrix';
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

/** Subspace iteration: the spare directions let the first two converge in a few rounds. */
const [DIRECTIONS, ROUNDS] = [16, 16];

/** Gram-Schmidt in place. A row that adds no direction becomes zero. */
function orthonormalise(basis: Matrix): Matrix {
  const rows = rowsOf(basis);
  for (const [i, row] of rows.entries()) {
    const before = dot(row, row);
    for (const earlier of rows.slice(0, i)) {
      const along = dot(row, earlier);
      for (let c = 0; c < row.length; c++) row[c] -= along * earlier[c];
    }
    const after = dot(row, row);
    const scale = after > 1e-20 * before ? 1 / Math.sqrt(after) : 0;
    for (let c = 0; c < row.length; c++) row[c] *= scale;
  }
  return basis;
}

function leadingAxes(centred: Matrix): Matrix {
  const random = createRandom();
  const peak = centred.data.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0) || 1;
  const rows = mapMatrix(centred, (value) => value / peak);
  const columns = transpose(rows);
  let basis = mapMatrix(createMatrix(Math.min(DIRECTIONS, rows.columns), rows.columns), () =>
    random.normal(),
  );
  for (let round = 0; round < ROUNDS; round++)
    basis = orthonormalise(multiplyTransposed(multiplyTransposed(basis, rows), columns));
  const scores = multiplyTransposed(basis, rows);
  const { eigenvectorMatrix: vectors } = new EigenvalueDecomposition(
    rowsOf(multiplyTransposed(scores, scores)),
    { assumeSymmetric: true },
  );
  const leading = [1, 2].map((i) =>
    i <= basis.rows ? vectors.getColumn(basis.rows - i) : new Float64Array(basis.rows),
  );
  const axes = multiplyTransposed(toMatrix(leading), transpose(basis));
  const signs = rowsOf(axes).map((axis) => Math.sign(axis[argmax(axis.map(Math.abs))]));
  return mapMatrix(axes, (value, r) => value * signs[r]);
}

/** Projects points on the plane in which they vary most. */
export function principalPlane(points: Matrix): Projection {
  const centre = columnMeans(checkPoints('points', points));
  const centred = mapMatrix(points, (value, _, c) => value - centre[c]);
  const axes = leadingAxes(centred);
  const projected = multiplyTransposed(centred, axes);
  const total = dot(centred.data, centred.data) || 1;
  return {
    points: projected,
    explained: rowsOf(transpose(projected)).map((scores) => dot(scores, scores) / total),
    centre,
    axes,
  };
}
