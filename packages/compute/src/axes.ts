import {
  columnMeans,
  createMatrix,
  createRandom,
  dot,
  type Matrix,
  mapMatrix,
  range,
  rowsOf,
  transpose,
} from '@shm/core';
import { EigenvalueDecomposition } from 'ml-matrix';
import { multiplyTransposed } from './inner-products.js';

/** Orthonormal directions as rows, and the sum of squares along each, largest first. */
export type Axes = { readonly directions: Matrix; readonly energies: readonly number[] };

/** `a · b`. */
export const multiply = (a: Matrix, b: Matrix): Matrix => multiplyTransposed(a, transpose(b));

/** Each row, less the mean row. */
export function centred(rows: Matrix): Matrix {
  const centre = columnMeans(rows);
  return mapMatrix(rows, (value, _, c) => value - centre[c]);
}

/** Every direction in which `rows` has energy, from the smaller of its two Gram matrices. */
export function axesOf(rows: Matrix): Axes {
  const wide = rows.rows < rows.columns;
  const short = wide ? rows : transpose(rows);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
    rowsOf(multiplyTransposed(short, short)),
    { assumeSymmetric: true },
  );
  const kept = range(short.rows)
    .reverse()
    .filter((i) => realEigenvalues[i] > 1e-12 * realEigenvalues[short.rows - 1]);
  const energies = kept.map((i) => realEigenvalues[i]);
  const vectors = mapMatrix(
    createMatrix(kept.length, short.rows),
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

/** The first `count` of {@link axesOf}, by subspace iteration. */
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

/** Each row times `(ridge × I + the scatter that axes describes) ** power`. */
export function applyPower(
  vectors: Matrix,
  { directions, energies }: Axes,
  ridge: number,
  power: number,
): Matrix {
  const along = mapMatrix(
    multiplyTransposed(vectors, directions),
    (value, _, i) => value * ((energies[i] + ridge) ** power - ridge ** power),
  );
  const change = multiply(along, directions);
  return mapMatrix(
    vectors,
    (value, r, c) => value * ridge ** power + change.data[r * vectors.columns + c],
  );
}
