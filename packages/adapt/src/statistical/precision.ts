import { multiplyTransposed } from '@shm/compute';
import {
  createMatrix,
  dot,
  type Matrix,
  mapMatrix,
  range,
  rowOf,
  rowsOf,
  sum,
  transpose,
} from '@shm/core';

/**
 * An inverse covariance as `identity × I + weight × FᵀF`. `F` has no more rows than there were
 * samples or features, so thousands of features cost little when samples are few.
 */
export type Precision = {
  readonly identity: number;
  readonly weight: number;
  readonly factor: Matrix;
};

// Features are standardised, so these only matter when every class has one row, or no spread.
const MIN_SHRINKAGE = 1e-4;
const MIN_VARIANCE = 1e-8;

/** Overwrites `b` with `L⁻¹ b`, where `L Lᵀ` is the Cholesky form of `symmetric`. */
function whiten(symmetric: Matrix, b: Matrix): Matrix {
  const lower = rowsOf(symmetric);
  const solved = rowsOf(b);
  for (const [i, row] of lower.entries()) {
    const target = solved[i];
    for (let j = 0; j < i; j++) {
      const factor = (row[j] - dot(lower[j].subarray(0, j), row)) / lower[j][j];
      row[j] = factor;
      const earlier = solved[j];
      for (let c = 0; c < target.length; c++) target[c] -= factor * earlier[c];
    }
    row[i] = Math.sqrt(row[i] - dot(row.subarray(0, i), row));
    for (let c = 0; c < target.length; c++) target[c] /= row[i];
  }
  return b;
}

/** The inverse of the Ledoit-Wolf shrunk covariance of `residuals`, which are already centred. */
export function shrunkPrecision(residuals: Matrix): Precision {
  const { rows, columns } = residuals;
  const wide = rows < columns;
  const short = wide ? residuals : transpose(residuals);
  const gram = multiplyTransposed(short, short);

  const squares = rowsOf(residuals).map((row) => dot(row, row));
  const variance = sum(squares) / rows / columns;
  const energy = dot(gram.data, gram.data) / rows ** 2;
  const noise = (sum(squares.map((square) => square ** 2)) / rows - energy) / rows;
  const structure = energy - columns * variance ** 2;
  const shrinkage = structure > noise ? Math.max(noise / structure, MIN_SHRINKAGE) : 1;
  const ridge = shrinkage * Math.max(variance, MIN_VARIANCE);
  const share = (1 - shrinkage) / rows;

  const shrunk = mapMatrix(gram, (value, i, j) => share * value + (i === j ? ridge : 0));
  // Woodbury's identity.
  if (wide)
    return {
      identity: 1 / ridge,
      weight: -share / ridge,
      factor: whiten(
        shrunk,
        mapMatrix(residuals, (value) => value),
      ),
    };
  const identity = createMatrix(columns, columns);
  for (const i of range(columns)) rowOf(identity, i)[i] = 1;
  return { identity: 0, weight: 1, factor: whiten(shrunk, identity) };
}

/** `Σ⁻¹ v` for every row `v`. */
export function applyPrecision({ identity, weight, factor }: Precision, vectors: Matrix): Matrix {
  const projected = multiplyTransposed(vectors, factor);
  const result = mapMatrix(vectors, (value) => identity * value);
  const basis = rowsOf(factor);
  for (const [r, target] of rowsOf(result).entries()) {
    for (const [i, direction] of basis.entries()) {
      const amount = weight * projected.data[r * factor.rows + i];
      for (let c = 0; c < target.length; c++) target[c] += amount * direction[c];
    }
  }
  return result;
}

/** The squared Mahalanobis length `vᵀ Σ⁻¹ v` of every row `v`. */
export function squaredLengths({ identity, weight, factor }: Precision, vectors: Matrix): number[] {
  return rowsOf(multiplyTransposed(vectors, factor)).map((projected, r) => {
    const vector = rowOf(vectors, r);
    return Math.max(identity * dot(vector, vector) + weight * dot(projected, projected), 0);
  });
}
