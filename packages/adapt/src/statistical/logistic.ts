import { checkPositive, type FitOptions, scalingOf, standardise, transpose } from '@shm/core';
import { adam, crossEntropy, filled, train, writeOneHot } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import type { Adaptation, Adapter, Problem } from '../adapter.js';
import { linearClassifier } from './linear.js';

const STEPS = 600;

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
    const { rows, columns, data } = standardise(source.features, scaling);
    const { variables } = await train(
      {
        modules: [
          {
            initialise: () => ({
              parameters: { weights: filled([columns, classCount]), bias: filled([classCount]) },
            }),
          },
        ],
        objective: ({ x, y }, { variables: { weights, bias } }) => ({
          loss: tf.add(
            tf.mean(crossEntropy(tf.add(tf.matMul(x, weights), bias), y)),
            tf.div(tf.sum(tf.square(weights)), 2 * C * rows),
          ),
        }),
        optimiser: adam({ beta2: 0.99 }),
        learningRate: (progress) => 0.05 * (1 - progress),
        epochs: 1,
        stepsPerEpoch: STEPS,
        feeds: { x: [rows, columns], y: [rows, classCount] },
        nextBatch({ x, y }, progress): void {
          if (progress > 0) return;
          x.set(data);
          writeOneHot(source.classes, y);
        },
      },
      fitOptions,
    );
    const weights = transpose({
      rows: columns,
      columns: classCount,
      data: new Float64Array(variables.weights.data),
    });
    return {
      classifier: linearClassifier({
        scaling,
        weights,
        bias: new Float64Array(variables.bias.data),
      }),
      summary: 'Logistic regression was fitted on the source alone.',
    };
  };
  return { name: 'logistic regression', fit };
}
