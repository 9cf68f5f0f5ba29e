import { leadingAxes } from '@shm/compute';
import {
  argmaxRows,
  checkChoice,
  checkNumber,
  columnMeans,
  dot,
  type Matrix,
  mean,
  type Random,
  range,
  rowOf,
  ShmError,
  selectRows,
  standardDeviation,
  standardise,
  studentQuantile,
  sum,
  toMatrix,
} from '@shm/core';
import type { Classified, Problem } from '../adapter.js';
import { rowsOfClass } from './baselines.js';
import {
  discriminantOf,
  fitGaussianClasses,
  type GaussianClasses,
  residualsOf,
} from './gaussian.js';
import { allowFor } from './healthy.js';
import { linearScores } from './linear.js';
import { squaredLengths } from './precision.js';
import { crossValidate, foldsOf } from './validation.js';

/** `mahalanobis` uses a shrunk covariance. `pca` is the length of what the leading components leave. */
export type NoveltyMeasure = 'mahalanobis' | 'pca';

/** Measures how far rows are from what is known. Plain data. */
export type NoveltyModel = GaussianClasses & {
  /** The distance that scores 1. */
  readonly threshold: number;
};

/** Scores rows by the distance to their nearest mean, over the threshold: above 1 is novel. */
export function noveltyScorer(model: NoveltyModel): (features: Matrix) => number[] {
  const discriminant = discriminantOf(model);
  return (features) => {
    const rows = standardise(features, model.scaling);
    const residuals = residualsOf(rows, argmaxRows(linearScores(discriminant, rows)), model.means);
    return squaredLengths(model.precision, residuals).map(
      (square) => Math.sqrt(square) / model.threshold,
    );
  };
}

const distances = (model: GaussianClasses, features: Matrix): number[] =>
  noveltyScorer({ ...model, threshold: 1 })(features);

/** The one-sided prediction limit of a log-normal: few held-out rows give a wider limit, not a lucky one. */
function limitOf(held: readonly number[], falseAlarmRate: number): number {
  const logs = held.filter((distance) => distance > 0).map(Math.log);
  if (logs.length < 3) return 0;
  const margin =
    studentQuantile(1 - falseAlarmRate, logs.length - 1) * Math.sqrt(1 + 1 / logs.length);
  return Math.exp(mean(logs) + margin * standardDeviation(logs, 1));
}

function centredOn(model: GaussianClasses, features: Matrix): GaussianClasses {
  return { ...model, means: toMatrix([columnMeans(standardise(features, model.scaling))]) };
}

const MAX_COMPONENTS = 20;
const EXPLAINED = 0.9;

/** `model`, measuring only what lies outside the principal components of its rows' residuals. */
function withPcaResidual(
  model: GaussianClasses,
  { features, classes }: Classified,
): GaussianClasses {
  const residuals = residualsOf(standardise(features, model.scaling), classes, model.means);
  const { directions, energies } = leadingAxes(
    residuals,
    Math.min(MAX_COMPONENTS, Math.floor(Math.min(residuals.columns, residuals.rows) / 2)),
  );
  const kept = range(energies.length).filter(
    (i) => sum(energies.slice(0, i)) < EXPLAINED * dot(residuals.data, residuals.data),
  );
  return { ...model, precision: { identity: 1, weight: -1, factor: selectRows(directions, kept) } };
}

/**
 * Fits a novelty score whose threshold is set on held-out recordings. With `healthy`, it measures
 * distance from those rows; without, from the nearest source class. The covariance is the source's, widened by the healthy rows' own spread.
 */
export function fitNovelty(
  { source, healthy, classCount }: Problem,
  falseAlarmRate: number,
  random: Random,
  measure: NoveltyMeasure = 'mahalanobis',
): NoveltyModel {
  checkNumber('falseAlarmRate', falseAlarmRate, 1e-9, 0.5);
  checkChoice('novelty', measure, ['mahalanobis', 'pca']);
  const modelOf = (rows: Classified): GaussianClasses =>
    measure === 'pca'
      ? withPcaResidual(fitGaussianClasses(rows, classCount), rows)
      : fitGaussianClasses(rows, classCount);
  const model = modelOf(source);
  // With no other source, the model holds the healthy rows' spread already.
  const around = (rows: Matrix): GaussianClasses =>
    centredOn(healthy?.features === source.features ? model : allowFor(model, rows), rows);
  const fromSource = [...crossValidate(source, classCount, random)]
    .map(({ rest, held }) => ({ other: modelOf(rest), held }))
    .flatMap(({ other, held }) =>
      healthy
        ? distances(
            { ...other, means: toMatrix([rowOf(other.means, healthy.class)]) },
            rowsOfClass(held, healthy.class),
          )
        : distances(other, held.features),
    );
  if (!healthy)
    return {
      ...model,
      threshold: limitOf(fromSource, falseAlarmRate) || Math.sqrt(source.features.columns),
    };

  const fromHealthy = foldsOf(healthy, undefined, random).flatMap(({ train, test }) =>
    distances(around(selectRows(healthy.features, train)), selectRows(healthy.features, test)),
  );
  // The centre is known only as well as the healthy rows tell it.
  const uncertainty = Math.sqrt(1 + 1 / healthy.features.rows);
  const threshold = Math.max(
    uncertainty * limitOf(fromSource, falseAlarmRate),
    limitOf(fromHealthy, falseAlarmRate),
  );
  if (threshold > 0) return { ...around(healthy.features), threshold };
  throw new ShmError(
    'NOT_ENOUGH_DATA',
    `healthy has ${healthy.features.rows} record(s); a novelty threshold needs at least 3 that differ`,
  );
}

/** Measures the Mahalanobis distance to the source's class `index`, or else to its nearest class. */
export function sourceDistances(
  { source, classCount }: Problem,
  index?: number,
): (features: Matrix) => number[] {
  const model = fitGaussianClasses(source, classCount);
  return noveltyScorer({
    ...model,
    means: index === undefined ? model.means : selectRows(model.means, [index]),
    threshold: 1,
  });
}
