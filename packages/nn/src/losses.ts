import * as tf from '@tensorflow/tfjs-core';

/** The cross-entropy of each row of `logits` against one-hot `targets`, with label smoothing. */
export function crossEntropy(
  logits: tf.Tensor,
  targets: tf.Tensor,
  smoothing: number = 0,
): tf.Tensor {
  const soft = tf.add(tf.mul(targets, 1 - smoothing), smoothing / logits.shape[logits.rank - 1]);
  return tf.neg(tf.sum(tf.mul(soft, tf.logSoftmax(logits)), -1));
}

/** The cross-entropy of each of `logits` against a target of 0 or 1. */
export function binaryCrossEntropy(logits: tf.Tensor, targets: tf.Tensor | number): tf.Tensor {
  return tf.sub(tf.softplus(logits), tf.mul(logits, targets));
}

/** The cosine between matching rows of `a` and `b`; 0 where either is all zeros. */
export function cosineSimilarity(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  const inverseLength = (x: tf.Tensor): tf.Tensor =>
    tf.rsqrt(tf.add(tf.sum(tf.square(x), -1), 1e-12));
  return tf.mul(tf.sum(tf.mul(a, b), -1), tf.mul(inverseLength(a), inverseLength(b)));
}
