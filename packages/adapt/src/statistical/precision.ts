import {
  crossProducts,
  inverseCholesky,
  multiply,
  multiplyTransposed,
  squaredNorms,
} from '@shm/compute';
import { dot, type Matrix, mapMatrix, sum, transpose } from '@shm/core';

/**
 * An inverse covariance as `identity × I + weight × FᵀF`. `F` has no more rows than there were
 * samples or features, so thousands of features cost little when samples are few.
 */
export type Precision = {
  readonly identity: number;
  readonly weight: number;
  readonly factor: Matrix;
  /** `G`, where `GᵀG` is taken away as well. */
  readonly relief?: Matrix;
};

// Features are standardised, so these only matter when every class has one row, or no spread.
const MIN_SHRINKAGE = 1e-4;
const MIN_VARIANCE = 1e-8;

/** The inverse of the Ledoit-Wolf shrunk covariance of `residuals`, which are already centred. */
export function shrunkPrecision(residuals: Matrix): Precision {
  const { rows, columns } = residuals;
  const wide = rows < columns;
  const gram = (wide ? multiplyTransposed : crossProducts)(residuals, residuals);
  const squares = squaredNorms(residuals);
  const variance = sum(squares) / rows / columns;
  const energy = dot(gram.data, gram.data) / rows ** 2;
  const noise = (dot(squares, squares) / rows - energy) / rows;
  const structure = energy - columns * variance ** 2;
  const shrinkage = structure > noise ? Math.max(noise / structure, MIN_SHRINKAGE) : 1;
  const ridge = shrinkage * Math.max(variance, MIN_VARIANCE);
  const share = (1 - shrinkage) / rows;
  const factor = inverseCholesky(
    mapMatrix(gram, (value, i, j) => share * value + (i === j ? ridge : 0)),
  );
  // Woodbury's identity.
  return wide
    ? { identity: 1 / ridge, weight: -share / ridge, factor: multiply(factor, residuals) }
    : { identity: 0, weight: 1, factor };
}

/** The precision of the covariance plus `DᵀD`, by Woodbury's identity. */
export function widenPrecision(precision: Precision, deviations: Matrix): Precision {
  const weighted = applyPrecision(precision, deviations);
  const inner = mapMatrix(
    multiplyTransposed(weighted, deviations),
    (value, i, j) => value + Number(i === j),
  );
  return { ...precision, relief: multiply(inverseCholesky(inner), weighted) };
}

const transposes = new WeakMap<Matrix, Matrix>();

function termsOf({ weight, factor, relief }: Precision): [number, Matrix][] {
  return relief
    ? [
        [weight, factor],
        [-1, relief],
      ]
    : [[weight, factor]];
}

/** `Σ⁻¹ v` for every row `v`. */
export function applyPrecision(precision: Precision, vectors: Matrix): Matrix {
  const result = mapMatrix(vectors, (value) => precision.identity * value);
  for (const [weight, factor] of termsOf(precision)) {
    const columns = transposes.get(factor) ?? transpose(factor);
    transposes.set(factor, columns);
    const { data } = multiplyTransposed(multiplyTransposed(vectors, factor), columns);
    for (let i = 0; i < data.length; i++) result.data[i] += weight * data[i];
  }
  return result;
}

/** The squared Mahalanobis length `vᵀ Σ⁻¹ v` of every row `v`. */
export function squaredLengths(precision: Precision, vectors: Matrix): number[] {
  const lengths = squaredNorms(vectors).map((square) => precision.identity * square);
  for (const [weight, factor] of termsOf(precision)) {
    const squares = squaredNorms(multiplyTransposed(vectors, factor));
    for (let r = 0; r < lengths.length; r++) lengths[r] += weight * squares[r];
  }
  return Array.from(lengths, (square) => Math.max(square, 0));
}
