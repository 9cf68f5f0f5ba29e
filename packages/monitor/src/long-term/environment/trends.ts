import { multiplyTransposed } from '@shm/compute';
import {
  createMatrix,
  type Matrix,
  mapMatrix,
  type Random,
  range,
  selectRows,
  toLists,
  toMatrix,
  transpose,
} from '@shm/core';
import { EigenvalueDecomposition, solve } from 'ml-matrix';

/** Ways to find the environment in the features themselves. */
export type TrendMethod = 'pca' | 'cointegration';

/** Trends are looked for among this many principal components. */
const COMPONENTS = 24;

/** Eigenvectors as rows, largest value first. */
function eigen(symmetric: Matrix): { values: number[]; vectors: Matrix } {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(toLists(symmetric), {
    assumeSymmetric: true,
  });
  return {
    values: realEigenvalues.toReversed(),
    vectors: toMatrix(eigenvectorMatrix.transpose().to2DArray().reverse()),
  };
}

/** The rotation and scaling that makes the rows of `vectors` orthonormal, longest first, less dependent ones. */
function whitening(vectors: Matrix): Matrix {
  const { values, vectors: axes } = eigen(multiplyTransposed(vectors, vectors));
  const kept = range(values.length).filter((i) => values[i] > 1e-12 * values[0]);
  return mapMatrix(selectRows(axes, kept), (value, i) => value / Math.sqrt(values[i]));
}

const multiply = (a: Matrix, b: Matrix): Matrix => multiplyTransposed(a, transpose(b));

/** The leading principal directions by subspace iteration, scaled to give orthonormal scores. */
function principalDirections(rows: Matrix, random: Random): Matrix {
  const columns = transpose(rows);
  let basis = mapMatrix(createMatrix(Math.min(COMPONENTS, rows.columns), rows.columns), () =>
    random.normal(),
  );
  for (let round = 0; round < 4; round++) {
    const next = multiplyTransposed(multiplyTransposed(basis, rows), columns);
    basis = multiply(whitening(next), next);
  }
  return multiply(whitening(multiplyTransposed(basis, rows)), basis);
}

/**
 * Directions `[trend, feature]` in centred rows that are in time order, the likeliest environment first.
 * For PCA those vary most. For cointegration they are the least stationary by Johansen's procedure,
 * so that what they leave is spanned by the cointegrating relations.
 */
export function findTrends(rows: Matrix, random: Random): Record<TrendMethod, Matrix> {
  const pca = principalDirections(rows, random);
  const scores = multiplyTransposed(rows, pca);
  const before = selectRows(scores, range(rows.rows - 1));
  const steps = transpose(
    mapMatrix(before, (value, r, c) => scores.data[(r + 1) * scores.columns + c] - value),
  );
  const cross = multiplyTransposed(steps, transpose(before));
  const pull = solve(toLists(multiplyTransposed(steps, steps)), toLists(cross), true);
  const { vectors } = eigen(multiply(transpose(cross), toMatrix(pull.to2DArray())));
  return { pca, cointegration: multiply(selectRows(vectors, range(vectors.rows).reverse()), pca) };
}
