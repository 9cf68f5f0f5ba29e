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
import { inBlocks } from '../blocks.js';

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
  const scores = multiplyTransposed(rows, weights);
  const { columns, data } = scores;
  for (let at = 0; at < data.length; at += columns)
    for (let k = 0; k < columns; k++) data[at + k] += bias[k];
  return scores;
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
    probabilities: (features) => inBlocks(features, (block) => softmaxRows(scores(block))),
    embed(features: Matrix): Matrix {
      // What all classes share decides nothing.
      const raw = scores(features);
      const shared = rowsOf(raw).map(mean);
      return mapMatrix(raw, (score, row) => score - shared[row]);
    },
  };
}
