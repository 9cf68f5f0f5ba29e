import { multiplyTransposed } from '@shm/compute';
import {
  type Matrix,
  mapMatrix,
  mean,
  rowsOf,
  type Scaling,
  softmaxRows,
  standardise,
} from '@shm/core';
import type { Classifier } from '../adapter.js';

/** Class scores that are linear in the standardised features. */
export type LinearState = {
  readonly scaling: Scaling;
  /** `[class, feature]`. */
  readonly weights: Matrix;
  readonly bias: Float64Array;
};

export function linearScores(
  { weights, bias }: Omit<LinearState, 'scaling'>,
  rows: Matrix,
): Matrix {
  return mapMatrix(multiplyTransposed(rows, weights), (score, _, k) => score + bias[k]);
}

/**
 * The softmax of linear scores, as a classifier that an adapter can return and a model file can
 * hold.
 * @example
 * const weights = toMatrix([[-1, -1, -1, -1], [1, 1, 1, 1]]);
 * const classifier = linearClassifier({ scaling: scalingOf(features), weights, bias: new Float64Array(2) });
 * argmaxRows(classifier.probabilities(features)).slice(0, 2); // [0, 1]
 */
export function linearClassifier(state: LinearState): Classifier {
  const scores = (features: Matrix): Matrix =>
    linearScores(state, standardise(features, state.scaling));
  return {
    kind: 'linear',
    state,
    probabilities: (features) => softmaxRows(scores(features)),
    embed(features: Matrix): Matrix {
      // What all classes share decides nothing.
      const raw = scores(features);
      const shared = rowsOf(raw).map(mean);
      return mapMatrix(raw, (score, row) => score - shared[row]);
    },
  };
}
