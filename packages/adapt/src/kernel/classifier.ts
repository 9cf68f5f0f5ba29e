import { multiplyTransposed } from '@shm/compute';
import {
  createMatrix,
  dot,
  groupBy,
  type Matrix,
  mapMatrix,
  range,
  rowOf,
  rowsOf,
  type Scaling,
  selectRows,
  softmaxRows,
  stackRows,
  standardise,
} from '@shm/core';
import type { Classifier } from '../adapter.js';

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

export function squaredDistances(a: Matrix, b: Matrix): Matrix {
  const [left, right] = [a, b].map((rows) => rowsOf(rows).map((row) => dot(row, row)));
  return mapMatrix(multiplyTransposed(a, b), (inner, i, j) =>
    Math.max(left[i] + right[j] - 2 * inner, 0),
  );
}

export const gaussianKernel = (distances: Matrix, variance: number): Matrix =>
  mapMatrix(distances, (square) => Math.exp(-square / (2 * variance)));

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

/** Each row meets thousands of anchors, so only this many are in memory at once. */
const BLOCK_ROWS = 512;

function inBlocks(rows: Matrix, map: (block: Matrix) => Matrix): Matrix {
  if (rows.rows <= BLOCK_ROWS) return map(rows);
  const blocks = groupBy(range(rows.rows), (row) => Math.floor(row / BLOCK_ROWS));
  return stackRows(...Array.from(blocks.values(), (block) => map(selectRows(rows, block))));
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
