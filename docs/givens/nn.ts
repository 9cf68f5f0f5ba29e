// Values that the examples of @shm/nn take as given.
import { createRequire } from 'node:module';
import { createRandom } from '@shm/core';
import { adam, crossEntropy, dense, initialiseAll, type Training } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

// Tensors outside a compiled step need a backend. It is installed beside @shm/nn.
createRequire(new URL('../../packages/nn/', import.meta.url))('@tensorflow/tfjs-backend-cpu');
tf.env().set('PROD', true);

/** A layer from 4 features to the logits of 2 classes. */
export const network = dense('head', 4, 2);

/** Weights for `network`. */
export const variables = initialiseAll([network], createRandom()).parameters;

/** Ten steps of training `network` on one batch. */
export const training: Training = {
  modules: [network],
  objective: ({ x }, pass) => ({
    loss: tf.mean(crossEntropy(network.apply(x, pass), tf.oneHot([0, 1], 2))),
  }),
  optimiser: adam(),
  learningRate: 0.01,
  epochs: 1,
  stepsPerEpoch: 10,
  feeds: { x: [2, 4] },
  nextBatch: ({ x }) => x.fill(1, 4),
};
