import {
  createMatrix,
  dot,
  groupMeans,
  type Matrix,
  rowOf,
  rowsOf,
  type Scaling,
  scalingOf,
  standardise,
} from '@shm/core';
import type { Classified } from '../adapter.js';
import type { LinearState } from './linear.js';
import { applyPrecision, type Precision, shrunkPrecision } from './precision.js';

/** A Gaussian for each class, all with one covariance, over standardised features. */
export type GaussianClasses = {
  readonly scaling: Scaling;
  /** `[class, feature]`. */
  readonly means: Matrix;
  readonly precision: Precision;
};

/** Each row, less the mean of its class. */
export function residualsOf(rows: Matrix, classes: readonly number[], means: Matrix): Matrix {
  const { columns, data } = rows;
  const result = createMatrix(rows.rows, columns);
  const [left, centres] = [result.data, means.data];
  for (let r = 0, at = 0; r < rows.rows; r++)
    for (let c = 0, from = classes[r] * columns; c < columns; c++, at++)
      left[at] = data[at] - centres[from + c];
  return result;
}

const fitted = new WeakMap<Classified, GaussianClasses>();

/** The model of `source`, fitted once however many steps of a fit ask for it. */
export function fitGaussianClasses(source: Classified, classCount: number): GaussianClasses {
  const model = fitted.get(source) ?? estimate(source, classCount);
  fitted.set(source, model);
  return model;
}

/** Scales each feature by its spread within classes, so that shrinkage treats all features alike. */
function estimate({ features, classes }: Classified, classCount: number): GaussianClasses {
  const overall = scalingOf(features);
  const means = groupMeans(features, classes, classCount);
  const residuals = residualsOf(features, classes, means);
  const { rows, columns, data } = residuals;
  const squares = new Float64Array(columns);
  for (let r = 0, at = 0; r < rows; r++)
    for (let c = 0; c < columns; c++) squares[c] += data[at++] ** 2;
  const scale = overall.scale.map((spread, c) =>
    Math.max(Math.sqrt(squares[c] / rows), 1e-3 * spread),
  );
  for (let r = 0, at = 0; r < rows; r++) for (let c = 0; c < columns; c++) data[at++] /= scale[c];
  const scaling = { mean: overall.mean, scale };
  return {
    scaling,
    means: standardise(means, scaling),
    precision: shrunkPrecision(residuals),
  };
}

/** The log-probabilities of the classes, up to a constant. Without `shares` they are equally likely. */
export function discriminantOf(
  { scaling, means, precision }: GaussianClasses,
  shares?: ArrayLike<number>,
): LinearState {
  const weights = applyPrecision(precision, means);
  const bias = Float64Array.from(
    rowsOf(weights),
    (row, k) => -0.5 * dot(row, rowOf(means, k)) + (shares ? Math.log(shares[k]) : 0),
  );
  return { scaling, weights, bias };
}
