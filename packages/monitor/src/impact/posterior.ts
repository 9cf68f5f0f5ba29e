import { argmax, distance, groupBy, pick, range, sum } from '@shm/core';
import { openSession } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import type { Evidence } from './evidence.js';
import type { Burst } from './framing.js';
import { nearest, type Point } from './geometry.js';

export interface Belief {
  readonly cell: number;
  readonly probabilities: number[];
  readonly x: number;
  readonly y: number;
}

/** Multiplies the evidence over `places` in one compiled step, and adds it up by cell. */
export function combine(
  sources: readonly Evidence[],
  places: readonly Point[],
  centres: readonly Point[],
  spacing: number,
): (burst: Burst) => Belief {
  const owned = groupBy(range(places.length), (i) => nearest(centres, places[i], 1)[0]);
  const members = centres.map((_, k) => Int32Array.from(owned.get(k) ?? []));
  const neighbours = centres.map((centre) =>
    range(centres.length).filter((k) => distance(centres[k], centre) <= 1.5 * spacing),
  );
  const merged = <T>(part: (source: Evidence) => Readonly<Record<string, T>>): Record<string, T> =>
    Object.assign({}, ...sources.map(part));
  const run = openSession(merged(({ tables }) => tables)).compile(
    ({ state, feeds }) => {
      const total = tf.addN(sources.map(({ score }) => score({ ...state, ...feeds })));
      // The floor keeps the weights out of the subnormal range.
      return { outputs: { weights: tf.exp(tf.maximum(tf.sub(total, tf.max(total)), -60)) } };
    },
    merged(({ feeds }) => feeds),
  );
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(places, (place) => place[axis]));
  return (burst) => {
    const { weights } = run(merged((source) => source.measure(burst)));
    const [masses, xSums, ySums] = range(3).map((): number[] => []);
    for (const own of members) {
      let mass = 0;
      let x = 0;
      let y = 0;
      for (let i = 0; i < own.length; i++) {
        const weight = weights[own[i]];
        mass += weight;
        x += weight * xs[own[i]];
        y += weight * ys[own[i]];
      }
      masses.push(mass);
      xSums.push(x);
      ySums.push(y);
    }
    const cell = argmax(masses);
    // The mean of two distant candidates would be a place that nothing speaks for.
    const [near, x, y] = [masses, xSums, ySums].map((sums) => sum(pick(sums, neighbours[cell])));
    const total = sum(masses);
    return {
      cell,
      probabilities: centres.map((_, k) => masses[k] / total),
      x: x / near,
      y: y / near,
    };
  };
}
