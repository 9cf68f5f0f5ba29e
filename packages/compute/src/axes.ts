import {
  columnMeans,
  createMatrix,
  createRandom,
  dot,
  type Matrix,
  mapMatrix,
  range,
  rowsOf,
  standardise,
  transpose,
} from '@shm/core';
import { EigenvalueDecomposition } from 'ml-matrix';
import { crossProducts, multiply, multiplyTransposed } from './products.js';

/** Orthonormal directions as rows, and the sum of squares along each, largest first. */
export type Axes = { readonly directions: Matrix; readonly energies: readonly number[] };

/**
 * Each row, less the mean row.
 *
 * @example
 * centred(toMatrix([[1], [3]])).data; // Float64Array [-1, 1]
 */
export function centred(rows: Matrix): Matrix {
  return standardise(rows, {
    mean: columnMeans(rows),
    scale: new Float64Array(rows.columns).fill(1),
  });
}

/**
 * Every direction in which `rows` has energy, from the smaller of its two Gram matrices.
 *
 * @example
 * const { directions, energies } = axesOf(centred(features));
 */
export function axesOf(rows: Matrix): Axes {
  const wide = rows.rows < rows.columns;
  const gram = (wide ? multiplyTransposed : crossProducts)(rows, rows);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(rowsOf(gram), {
    assumeSymmetric: true,
  });
  const kept = range(gram.rows)
    .reverse()
    .filter((i) => realEigenvalues[i] > 1e-12 * realEigenvalues[gram.rows - 1]);
  const energies = kept.map((i) => realEigenvalues[i]);
  const vectors = mapMatrix(
    createMatrix(kept.length, gram.rows),
    (_, r, c) => eigenvectorMatrix.get(c, kept[r]) / (wide ? Math.sqrt(energies[r]) : 1),
  );
  return { energies, directions: wide ? multiply(vectors, rows) : vectors };
}

/** Gram-Schmidt in place. A row that adds no direction becomes zero. */
function orthonormalise(basis: Matrix): Matrix {
  const vectors = rowsOf(basis);
  for (const [i, vector] of vectors.entries()) {
    const before = dot(vector, vector);
    for (const earlier of vectors.slice(0, i)) {
      const share = dot(vector, earlier);
      for (let c = 0; c < vector.length; c++) vector[c] -= share * earlier[c];
    }
    const after = dot(vector, vector);
    const scale = after > 1e-20 * before ? 1 / Math.sqrt(after) : 0;
    for (let c = 0; c < vector.length; c++) vector[c] *= scale;
  }
  return basis;
}

/**
 * The first `count` of {@link axesOf}, by subspace iteration.
 *
 * @example
 * const scores = multiplyTransposed(features, leadingAxes(centred(features), 2).directions);
 */
export function leadingAxes(rows: Matrix, count: number): Axes {
  const [random, columns] = [createRandom(), transpose(rows)];
  let basis = mapMatrix(
    createMatrix(Math.min(count + 14, rows.rows, rows.columns), rows.columns),
    () => random.normal(),
  );
  for (const _ of range(12))
    basis = orthonormalise(multiplyTransposed(multiplyTransposed(basis, rows), columns));
  const { directions, energies } = axesOf(multiplyTransposed(rows, basis));
  const kept = { ...directions, rows: Math.min(count, directions.rows) };
  return { directions: multiply(kept, basis), energies: energies.slice(0, count) };
}

/**
 * Each row times `(ridge × I + the scatter that axes describes) ** power`.
 *
 * @example
 * const offsets = centred(features);
 * const whitened = applyPower(offsets, axesOf(offsets), 1e-6, -0.5);
 */
export function applyPower(
  vectors: Matrix,
  { directions, energies }: Axes,
  ridge: number,
  power: number,
): Matrix {
  const rest = ridge ** power;
  const gains = energies.map((energy) => (energy + ridge) ** power - rest);
  const along = multiplyTransposed(vectors, directions);
  for (let i = 0; i < along.data.length; i++) along.data[i] *= gains[i % gains.length];
  const result = multiply(along, directions);
  for (let i = 0; i < result.data.length; i++) result.data[i] += rest * vectors.data[i];
  return result;
}
