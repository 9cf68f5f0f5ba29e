import { multiplyTransposed } from '@shm/compute';
import {
  checkPositive,
  columnMeans,
  dot,
  type FitOptions,
  type Matrix,
  scalingOf,
  softmaxRows,
  standardise,
  transpose,
} from '@shm/core';
import type { Adaptation, Adapter, Problem } from '../adapter.js';
import { minimise, type Objective } from './lbfgs.js';
import { type LinearState, linearClassifier, linearScores } from './linear.js';

/** The mean loss and its gradient, for weights laid out as `[class, feature]` and then the biases. */
function lossOf(
  rows: Matrix,
  classes: readonly number[],
  classCount: number,
  C: number,
): Objective {
  const [count, columns] = [rows.rows, transpose(rows)];
  return (point) => {
    const state = stateAt(point, classCount);
    const errors = softmaxRows(linearScores(state, rows));
    const { data: weights } = state.weights;
    let loss = dot(weights, weights) / (2 * C);
    for (const [row, k] of classes.entries())
      loss -= Math.log(Math.max(errors.data[row * classCount + k]--, Number.MIN_VALUE));
    const { data } = multiplyTransposed(transpose(errors), columns);
    const gradient = new Float64Array(point.length);
    for (let i = 0; i < data.length; i++) gradient[i] = (data[i] + weights[i] / C) / count;
    gradient.set(columnMeans(errors), data.length);
    return { loss: loss / count, gradient };
  };
}

const stateAt = (point: Float64Array, classCount: number): Omit<LinearState, 'scaling'> => ({
  weights: {
    rows: classCount,
    columns: point.length / classCount - 1,
    data: point.subarray(0, -classCount),
  },
  bias: point.subarray(-classCount),
});

/**
 * Logistic regression on the standardised source alone: the usual baseline without adaptation.
 * @param options `C` is the inverse of the L2 penalty, as in scikit-learn. Default 1.
 * @example
 * const model = await fitAdapter(logisticRegression({ C: 10 }), { source });
 */
export function logisticRegression(options: { readonly C?: number } = {}): Adapter {
  const C = checkPositive('C', options.C ?? 1);
  const fit = async (
    { source, classCount }: Problem,
    fitOptions: FitOptions,
  ): Promise<Adaptation> => {
    const scaling = scalingOf(source.features);
    const rows = standardise(source.features, scaling);
    const best = await minimise(
      lossOf(rows, source.classes, classCount, C),
      new Float64Array(classCount * (rows.columns + 1)),
      fitOptions,
    );
    return {
      classifier: linearClassifier({ scaling, ...stateAt(best, classCount) }),
      summary: 'Logistic regression was fitted on the source alone.',
    };
  };
  return { name: 'logistic regression', fit };
}
