import { multiplyTransposed, squaredDistances } from '@shm/compute';
import {
  createMatrix,
  type Matrix,
  rowOf,
  rowsOf,
  type Scaling,
  softmaxRows,
  standardise,
} from '@shm/core';
import type { Classifier } from '../adapter.js';
import { inBlocks } from '../blocks.js';

/** A Gaussian kernel, a projection of it, and the nearest source row there. */
export type KernelState = {
  readonly scaling: Scaling;
  /** The standardised source and target rows. */
  readonly anchors: Matrix;
  /** The kernel is `exp(-distance² / (2 × variance))`. */
  readonly variance: number;
  /** `[component, anchor]`. */
  readonly projection: Matrix;
  /** The projected source rows, and the class of each. */
  readonly points: Matrix;
  readonly classes: readonly number[];
  readonly classCount: number;
};

/** Turns squared distances into the kernel, in place. */
export function gaussianKernel(distances: Matrix, variance: number): Matrix {
  const { data } = distances;
  for (let i = 0; i < data.length; i++) data[i] = Math.exp(-data[i] / (2 * variance));
  return distances;
}

/** Minus the squared distance from each row to its nearest point of each class. */
export function nearness(
  { points, classes, classCount }: Pick<KernelState, 'points' | 'classes' | 'classCount'>,
  rows: Matrix,
): Matrix {
  const scores = createMatrix(rows.rows, classCount);
  for (const [r, distances] of rowsOf(squaredDistances(rows, points)).entries()) {
    const best = rowOf(scores, r).fill(-Infinity);
    for (let i = 0; i < distances.length; i++)
      best[classes[i]] = Math.max(best[classes[i]], -distances[i]);
  }
  return scores;
}

export function kernelClassifier(state: KernelState): Classifier {
  const project = (features: Matrix): Matrix =>
    multiplyTransposed(
      gaussianKernel(
        squaredDistances(standardise(features, state.scaling), state.anchors),
        state.variance,
      ),
      state.projection,
    );
  return {
    kind: 'kernel',
    state,
    embed: (features) => inBlocks(features, project),
    probabilities: (features) =>
      inBlocks(features, (block) => softmaxRows(nearness(state, project(block)))),
  };
}
