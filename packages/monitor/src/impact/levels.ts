import type { LinearState } from '@shm/adapt';
import {
  encodeLabels,
  groupMeans,
  type Label,
  pick,
  range,
  sum,
  toLists,
  toMatrix,
} from '@shm/core';
import { rfft } from '@shm/dsp';
import { inverse, Matrix } from 'ml-matrix';
import { type Burst, type Framing, longFrame } from './framing.js';

/** The spectra of hits of each energy level, as Gaussians with one covariance. */
export type LevelStatistics<E extends Label> = {
  readonly classes: readonly E[];
  readonly counts: readonly number[];
  readonly means: readonly (readonly number[])[];
  readonly covariance: readonly (readonly number[])[];
};

export type LevelModel<E extends Label> = {
  readonly classes: readonly E[];
  readonly linear: LinearState;
};

const BANDS = 15;
/** The weight in hits of the prior covariance, and of a level's mean as carried over from the base. */
const [PRIOR_HITS, CARRIED_HITS] = [4, 20];

/** The log amplitude in each band, averaged over the sensors. A harder hit is larger, and also shorter. */
export function levelFeatures(burst: Burst, framing: Framing): number[] {
  const features = range(BANDS).map(() => 0);
  const frame = longFrame(burst, framing).filter((signal) => signal.some((value) => value !== 0));
  for (const signal of frame) {
    const [edge, width] = [signal.length / 8, signal.length / (2 * (BANDS + 1))];
    for (let i = 0; i < edge; i++)
      signal[signal.length - 1 - i] *= Math.sin((Math.PI * i) / (2 * edge)) ** 2;
    const { re, im } = rfft(signal);
    for (let band = 0; band < BANDS; band++) {
      let power = 1e-12 * burst.peak ** 2;
      for (let k = Math.round((band + 0.5) * width); k < Math.round((band + 1.5) * width); k++)
        power += re[k] ** 2 + im[k] ** 2;
      features[band] += Math.log(power) / (2 * frame.length);
    }
  }
  return features;
}

/** The covariance of a log spectrum with these deviations: of its gain, of a smooth curve, and of each band alone. */
function spread(gain: number, curve: number, single: number): Matrix {
  return new Matrix(
    range(BANDS).map((i) =>
      range(BANDS).map(
        (j) =>
          gain ** 2 +
          curve ** 2 * Math.exp(-(((i - j) / (0.3 * BANDS)) ** 2) / 2) +
          (i === j ? single ** 2 : 0),
      ),
    ),
  );
}

export function levelStatistics<E extends Label>(
  name: string,
  bursts: readonly Burst[],
  levels: ArrayLike<E>,
  framing: Framing,
): LevelStatistics<E> {
  const { classes, indices } = encodeLabels(levels, name);
  const features = bursts.map((burst) => levelFeatures(burst, framing));
  const means = toLists(groupMeans(toMatrix(features), indices, classes.length));
  const residuals = new Matrix(features).sub(pick(means, indices));
  const scatter = residuals
    .transpose()
    .mmul(residuals)
    .add(spread(0.3, 0.3, 0.3).mul(PRIOR_HITS));
  return {
    classes,
    means,
    counts: classes.map((_, k) => indices.filter((index) => index === k).length),
    covariance: scatter
      .div(bursts.length - classes.length + PRIOR_HITS)
      .add(spread(0, 0, 0.05))
      .to2DArray(),
  };
}

/** Moves the base's levels by one change of the structure's response, as far as the new hits show it. */
function carryOver<E extends Label>(
  base: LevelStatistics<E>,
  fresh: LevelStatistics<E> | undefined,
): LevelStatistics<E> {
  const within = new Matrix(base.covariance);
  const change = spread(1, 0.2, 0.05);
  if (!fresh) return { ...base, covariance: change.add(within).to2DArray() };
  const total = sum(fresh.counts);
  const gap = range(BANDS).map(
    (band) =>
      sum(
        fresh.classes.map(
          (label, k) =>
            fresh.counts[k] *
            (fresh.means[k][band] - base.means[base.classes.indexOf(label)][band]),
        ),
      ) / total,
  );
  const gain = change.mmul(inverse(Matrix.div(within, total).add(change)));
  const shift = gain.mmul(Matrix.columnVector(gap)).getColumn(0);
  const means = base.means.map((row, k) => {
    const own = fresh.classes.indexOf(base.classes[k]);
    const share = own < 0 ? 0 : fresh.counts[own] / (fresh.counts[own] + CARRIED_HITS);
    return row.map(
      (value, band) =>
        (1 - share) * (value + shift[band]) + share * (fresh.means[own]?.[band] ?? 0),
    );
  });
  const share = total / (total + 2 * CARRIED_HITS);
  const covariance = within
    .mul(1 - share)
    .add(Matrix.mul(fresh.covariance, share))
    .add(change)
    .sub(gain.mmul(change));
  return { ...base, means, covariance: covariance.to2DArray() };
}

/** A discriminant of the levels, from the base if it knows every level of the new hits. Undefined under two levels. */
export function fitLevels<E extends Label>(
  base: LevelStatistics<E> | undefined,
  fresh: LevelStatistics<E> | undefined,
): LevelModel<E> | undefined {
  const known =
    base && (fresh?.classes ?? []).every((label) => base.classes.includes(label))
      ? carryOver(base, fresh)
      : fresh;
  if (!known || known.classes.length < 2) return undefined;
  const means = new Matrix(known.means);
  const centre = means.mean('column');
  const weights = means.subRowVector(centre).mmul(inverse(new Matrix(known.covariance)));
  return {
    classes: known.classes,
    linear: {
      scaling: { mean: Float64Array.from(centre), scale: new Float64Array(BANDS).fill(1) },
      weights: toMatrix(weights.to2DArray()),
      bias: Float64Array.from(weights.mul(means).sum('row'), (square) => -square / 2),
    },
  };
}
