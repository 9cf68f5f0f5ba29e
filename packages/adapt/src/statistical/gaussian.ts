import {
  dot,
  groupMeans,
  type Matrix,
  rowOf,
  rowsOf,
  type Scaling,
  scalingOf,
  standardise,
  transpose,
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
  const result = { ...rows, data: rows.data.slice() };
  for (const [r, row] of rowsOf(result).entries()) {
    const centre = rowOf(means, classes[r]);
    for (let c = 0; c < row.length; c++) row[c] -= centre[c];
  }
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
  const within = rowsOf(transpose(residuals)).map((column) =>
    Math.sqrt(dot(column, column) / column.length),
  );
  const scale = overall.scale.map((spread, c) => Math.max(within[c], 1e-3 * spread));
  const scaling = { mean: overall.mean, scale };
  return {
    scaling,
    means: standardise(means, scaling),
    precision: shrunkPrecision(standardise(residuals, { mean: scale.map(() => 0), scale })),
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
