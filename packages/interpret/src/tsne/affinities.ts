import type { Matrix } from '@shm/core';
import { forEachSquaredDistances, smallest } from '../distances.js';

/** The joint probabilities of t-SNE, for each pair once: row `i` owns `starts[i]` to `starts[i + 1]`. */
export interface Affinities {
  readonly starts: Int32Array;
  readonly others: Int32Array;
  readonly weights: Float32Array;
}

/** Gaussian probabilities of neighbours at ascending squared distances, with the width that gives this perplexity. */
export function conditionalProbabilities(
  squares: readonly number[],
  perplexity: number,
): Float64Array {
  const span = squares[squares.length - 1] - squares[0] || 1;
  const offsets = Float64Array.from(squares, (square) => (square - squares[0]) / span);
  const weights = new Float64Array(squares.length);
  let total = 0;
  // Bisection on the logarithm of the precision.
  for (let step = 16, exponent = 8; step > 1e-5; step /= 2) {
    const precision = 2 ** exponent;
    let spread = 0;
    total = 0;
    for (let j = 0; j < weights.length; j++) {
      weights[j] = Math.exp(-precision * offsets[j]);
      total += weights[j];
      spread += weights[j] * offsets[j];
    }
    exponent +=
      Math.log(total) + (precision * spread) / total > Math.log(perplexity) ? step : -step;
  }
  return weights.map((weight) => weight / total);
}

export function affinitiesOf(points: Matrix, perplexity: number): Affinities {
  const count = Math.min(points.rows - 1, Math.floor(3 * perplexity + 1));
  const pairs = Array.from({ length: points.rows }, () => new Map<number, number>());
  forEachSquaredDistances(points, (squares, i) => {
    squares[i] = Infinity;
    const nearest = smallest(squares, count);
    const probabilities = conditionalProbabilities(
      nearest.map((j) => squares[j]),
      perplexity,
    );
    for (const [n, j] of nearest.entries()) {
      const [owner, other] = [pairs[Math.min(i, j)], Math.max(i, j)];
      owner.set(other, (owner.get(other) ?? 0) + probabilities[n] / (2 * points.rows));
    }
  });
  const starts = new Int32Array(points.rows + 1);
  for (const [i, { size }] of pairs.entries()) starts[i + 1] = starts[i] + size;
  const [others, weights] = [
    new Int32Array(starts[points.rows]),
    new Float32Array(starts[points.rows]),
  ];
  for (const [i, row] of pairs.entries()) {
    others.set([...row.keys()], starts[i]);
    weights.set([...row.values()], starts[i]);
  }
  return { starts, others, weights };
}
