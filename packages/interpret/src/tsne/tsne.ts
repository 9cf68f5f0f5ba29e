import {
  checkInteger,
  checkNumber,
  createMatrix,
  createRandom,
  dot,
  type Matrix,
  mapMatrix,
} from '@shm/core';
import { checkPairable } from '../checks.js';
import { principalPlane } from '../projection.js';
import { type Affinities, affinitiesOf } from './affinities.js';
import { createRepulsion } from './repulsion.js';

/** Options of {@link tsne}. */
export interface TsneOptions {
  /** Jitters the start, which is the principal plane. Default 0. */
  readonly seed?: number;
  /** About how many neighbours count, from 1 to 200. Default 30; never over a third of the points. */
  readonly perplexity?: number;
  /** Default 1000, of which the first quarter exaggerate the attraction. */
  readonly iterations?: number;
}

const EXAGGERATION = 12;

function attract(
  { starts, others, weights }: Affinities,
  positions: Float64Array,
  forces: Float64Array,
): void {
  forces.fill(0);
  for (let i = 0; i < starts.length - 1; i++) {
    const x = positions[2 * i];
    const y = positions[2 * i + 1];
    let sumX = 0;
    let sumY = 0;
    for (let at = starts[i], end = starts[i + 1]; at < end; at++) {
      const j = others[at] << 1;
      const dx = x - positions[j];
      const dy = y - positions[j + 1];
      const strength = weights[at] / (1 + dx * dx + dy * dy);
      sumX += strength * dx;
      sumY += strength * dy;
      forces[j] -= strength * dx;
      forces[j + 1] -= strength * dy;
    }
    forces[2 * i] += sumX;
    forces[2 * i + 1] += sumY;
  }
}

/**
 * A t-SNE map, `[point, 2]`, with scikit-learn's schedule. Only neighbourhoods mean anything in it.
 * @throws `LIMIT_EXCEEDED` above 50,000 points, and `NON_FINITE`.
 * @example
 * const map = tsne(features, { seed: 1, perplexity: 5 });
 */
export function tsne(points: Matrix, options: TsneOptions = {}): Matrix {
  const { rows } = checkPairable('points', points);
  const perplexity = checkNumber('perplexity', options.perplexity ?? 30, 1, 200);
  const iterations = checkInteger('iterations', options.iterations ?? 1000, 1, 100_000);
  const random = createRandom(options.seed);
  if (rows === 1) return createMatrix(1, 2);

  const affinities = affinitiesOf(points, Math.min(perplexity, Math.max((rows - 1) / 3, 1)));
  const plane = principalPlane(points).points;
  const spread = Math.sqrt(dot(plane.data, plane.data) / rows) || 1;
  const map = mapMatrix(plane, (value) => 1e-4 * (value / spread + 0.01 * random.normal()));
  const positions = map.data;
  const repel = createRepulsion(positions);
  const [pull, push, velocity, gains] = [0, 0, 0, 1].map((value) =>
    new Float64Array(2 * rows).fill(value),
  );
  // scikit-learn's floor of 50 throws a handful of points about.
  const rate = Math.max(rows / EXAGGERATION / 4, Math.min(50, rows / 4));
  for (let iteration = 0; iteration < iterations; iteration++) {
    const [exaggeration, momentum] = iteration < iterations / 4 ? [EXAGGERATION, 0.5] : [1, 0.8];
    attract(affinities, positions, pull);
    const total = repel(push);
    for (let i = 0; i < positions.length; i++) {
      const gradient = 4 * (exaggeration * pull[i] - push[i] / total);
      gains[i] = velocity[i] * gradient < 0 ? gains[i] + 0.2 : Math.max(0.8 * gains[i], 0.01);
      velocity[i] = momentum * velocity[i] - rate * gains[i] * gradient;
      positions[i] += velocity[i];
    }
  }
  return map;
}
