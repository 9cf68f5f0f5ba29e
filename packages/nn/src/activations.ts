import { checkNumber } from '@shm/core';
import * as tf from '@tensorflow/tfjs-core';
import type { Layer } from './layers.js';

/**
 * `max(x, 0)`.
 * @example
 * const block = sequential(dense('hidden', 4, 16), relu);
 */
export const relu: Layer = { apply: (x) => tf.relu(x) };

/**
 * `x`, or `slope × x` below zero.
 * @example
 * const block = sequential(dense('hidden', 4, 16), leakyRelu(0.2));
 */
export function leakyRelu(slope: number = 0.01): Layer {
  checkNumber('slope', slope);
  return { apply: (x) => tf.leakyRelu(x, slope) };
}

/**
 * `x Φ(x)`, with the exact normal distribution.
 * @example
 * const block = sequential(conv1d('stem', 3, 16, { width: 7 }), batchNorm('norm', 16), gelu);
 */
export const gelu: Layer = {
  apply: (x) =>
    tf.customGrad((_, save) => {
      const share = tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5);
      (save as tf.GradSaveFunc)([x, share]);
      return {
        value: tf.mul(x, share),
        gradFunc: (dy: tf.Tensor, [input, below]: tf.Tensor[]) => {
          const bell = tf.exp(tf.maximum(tf.mul(tf.square(input), -0.5), -30));
          return tf.mul(dy, tf.add(below, tf.mul(tf.mul(input, bell), 1 / Math.sqrt(2 * Math.PI))));
        },
      };
    })(x),
};
