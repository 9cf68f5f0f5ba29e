import { describeShape, describeValue, ShmError } from '@shm/core';
import * as tf from '@tensorflow/tfjs-core';
import { stopGradient } from './gradients.js';

/**
 * The cross-entropy of each row of `logits` against one-hot `targets`, with label smoothing. Both
 * are `[row, class]`, and the result is `[row]`, in nats.
 * @example
 * crossEntropy(tf.tensor([[0, 0]]), tf.tensor([[1, 0]])).arraySync(); // [0.693]
 */
export function crossEntropy(
  logits: tf.Tensor,
  targets: tf.Tensor,
  smoothing: number = 0,
): tf.Tensor {
  const soft = tf.add(tf.mul(targets, 1 - smoothing), smoothing / logits.shape[logits.rank - 1]);
  return tf.neg(tf.sum(tf.mul(soft, tf.logSoftmax(logits)), -1));
}

/**
 * The cross-entropy of each of `logits` against a target of 0 or 1.
 * @example
 * binaryCrossEntropy(tf.tensor([0]), 1).arraySync(); // [0.693]
 */
export function binaryCrossEntropy(logits: tf.Tensor, targets: tf.Tensor | number): tf.Tensor {
  return tf.sub(tf.softplus(logits), tf.mul(logits, targets));
}

/**
 * The cosine between matching rows of `a` and `b`; 0 where either is all zeros.
 * @example
 * cosineSimilarity(tf.tensor([[1, 0]]), tf.tensor([[1, 1]])).arraySync(); // [0.707]
 */
export function cosineSimilarity(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  const inverseLength = (x: tf.Tensor): tf.Tensor =>
    tf.rsqrt(tf.add(tf.sum(tf.square(x), -1), 1e-12));
  return tf.mul(tf.sum(tf.mul(a, b), -1), tf.mul(inverseLength(a), inverseLength(b)));
}

/**
 * The weighted sum of loss terms, with each one's own value by name: what an objective returns.
 * @example
 * const terms = [{ name: 'fit', weight: 1, value: 2 }, { name: 'size', weight: 0.5, value: 4 }];
 * weighTerms(terms, ({ value }) => tf.scalar(value)).loss.arraySync(); // 4
 */
export function weighTerms<T extends { readonly name: string; readonly weight: number }>(
  terms: readonly T[],
  lossOf: (term: T) => tf.Tensor,
): { loss: tf.Tensor; terms: Record<string, tf.Tensor> } {
  const values = terms.map((term) => {
    const loss = lossOf(term);
    if (loss?.rank === 0) return loss;
    const found = loss?.shape
      ? `a tensor shaped ${describeShape(loss.shape)}`
      : describeValue(loss);
    throw new ShmError(
      'SHAPE_MISMATCH',
      `the loss term ${describeValue(term.name)} gave ${found}; it must give a scalar tensor, as tf.mean does`,
    );
  });
  return {
    loss: tf.addN(values.map((value, i) => tf.mul(value, terms[i].weight))),
    terms: Object.fromEntries(terms.map(({ name }, i) => [name, values[i]])),
  };
}

/**
 * Deep CORAL: the squared Frobenius distance between the covariances of two `[row, d]` batches, over `4d²`.
 * @example
 * coralDistance(tf.tensor([[-1], [1]]), tf.tensor([[5], [5]])).arraySync(); // 1
 */
export function coralDistance(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  const [first, second] = [a, b].map((x) => {
    const centred = tf.sub(x, tf.mean(x, 0));
    return tf.div(tf.matMul(centred, centred, true), Math.max(x.shape[0] - 1, 1));
  });
  return tf.div(tf.mean(tf.squaredDifference(first, second)), 4);
}

/**
 * The squared maximum mean discrepancy between two `[row, d]` batches. The kernel is the mean of
 * three Gaussians, whose variances are a quarter, one and four times the mean squared distance.
 * @example
 * const loss = maximumMeanDiscrepancy(tf.tensor([[0], [1]]), tf.tensor([[4], [5], [6]]));
 */
export function maximumMeanDiscrepancy(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  const both = tf.concat([a, b]);
  const squares = tf.sum(tf.square(both), 1, true);
  const distances = tf.sub(
    tf.add(squares, tf.transpose(squares)),
    tf.mul(tf.matMul(both, both, false, true), 2),
  );
  // Among nearly equal rows, rounding can make a distance negative, and the kernel overflow.
  const positive = tf.relu(distances);
  const relative = tf.div(positive, tf.add(stopGradient(tf.mean(positive)), 1e-12));
  const kernel = tf.addN([4, 1, 0.25].map((rate) => tf.exp(tf.mul(relative, -rate / 2))));
  const signs = tf.concat([
    tf.fill([a.shape[0], 1], 1 / a.shape[0]),
    tf.fill([b.shape[0], 1], -1 / b.shape[0]),
  ]);
  return tf.div(tf.sum(tf.mul(kernel, tf.mul(signs, tf.transpose(signs)))), 3);
}
