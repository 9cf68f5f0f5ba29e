import {
  fitNovelty,
  type NoveltyMeasure,
  noveltyScorer,
  type Problem,
  sourceDistances,
} from '@shm/adapt';
import { createRandom, groupBy, type Label, type Matrix, type Provenance, range } from '@shm/core';

export const BLOCKS = 12;

/** Cuts rows that are in time order into up to 12 blocks. A recording stays whole, unless it is the only one. */
export function blocksOf(count: number, recording?: readonly Label[]): number[] {
  const whole = [...groupBy(range(count), (row) => recording?.[row] ?? row).values()];
  const units = whole.length > 1 ? whole : range(count).map((row) => [row]);
  const blocks = new Array<number>(count);
  for (const [u, rows] of units.entries())
    for (const row of rows)
      blocks[row] = Math.floor((u * Math.min(BLOCKS, units.length)) / units.length);
  return blocks;
}

/** Rows of one class, as the novelty model takes them. */
export function healthyProblem(features: Matrix, provenance?: Provenance): Problem {
  const source = { features, provenance };
  return {
    classCount: 1,
    source: { ...source, classes: range(features.rows).map(() => 0) },
    healthy: { ...source, class: 0 },
  };
}

/** Measures how far rows lie from the `healthy` ones. */
export function distancesFrom(
  healthy: Matrix,
  measure: NoveltyMeasure,
): (rows: Matrix) => number[] {
  const problem = healthyProblem(healthy);
  if (measure === 'mahalanobis') return sourceDistances(problem);
  return noveltyScorer({
    ...fitNovelty({ ...problem, healthy: undefined }, 0.5, createRandom(), measure),
    threshold: 1,
  });
}
