import { leadingAxes } from '@shm/compute';
import {
  argmaxRows,
  checkChoice,
  checkLength,
  checkNumber,
  columnMeans,
  dot,
  type Matrix,
  mean,
  type Random,
  range,
  ShmError,
  selectRows,
  standardDeviation,
  standardise,
  studentQuantile,
  sum,
  toMatrix,
} from '@shm/core';
import type { Classified, Problem, Unlabelled } from '../adapter.js';
import { inBlocks } from '../blocks.js';
import {
  discriminantOf,
  fitGaussianClasses,
  type GaussianClasses,
  residualsOf,
} from './gaussian.js';
import { allowFor, rowsOfClass } from './healthy.js';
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

/**
 * Scores rows by the distance to their nearest mean, over the threshold: above 1 is novel.
 * @example
 * const noveltyOf = noveltyScorer(fitNovelty(problem, 0.01, createRandom(1)));
 * const isNovel = noveltyOf(target.features).map((score) => score > 1);
 */
export function noveltyScorer(model: NoveltyModel): (features: Matrix) => number[] {
  const discriminant = discriminantOf(model);
  const score = (features: Matrix): Matrix => {
    const rows = standardise(features, model.scaling);
    const residuals = residualsOf(rows, argmaxRows(linearScores(discriminant, rows)), model.means);
    const data = Float64Array.from(squaredLengths(model.precision, residuals));
    return { rows: rows.rows, columns: 1, data };
  };
  return (features) =>
    Array.from(inBlocks(features, score).data, (square) => Math.sqrt(square) / model.threshold);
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
  const enough = EXPLAINED * dot(residuals.data, residuals.data);
  const kept = range(energies.length).filter((i) => sum(energies.slice(0, i)) < enough);
  return { ...model, precision: { identity: 1, weight: -1, factor: selectRows(directions, kept) } };
}

function modelOf(rows: Classified, classCount: number, measure: NoveltyMeasure): GaussianClasses {
  checkChoice('novelty', measure, ['mahalanobis', 'pca']);
  const model = fitGaussianClasses(rows, classCount);
  return measure === 'pca' ? withPcaResidual(model, rows) : model;
}

/** Of held-out source rows: the healthy ones from their own class, or else all from the nearest. */
function heldOutDistances(
  { source, healthy, classCount }: Problem,
  random: Random,
  measure: NoveltyMeasure,
): number[] {
  return Array.from(crossValidate(source, classCount, random), ({ rest, held }) => {
    const model = modelOf(rest, classCount, measure);
    return healthy
      ? distances(
          { ...model, means: selectRows(model.means, [healthy.class]) },
          rowsOfClass(held, healthy.class),
        )
      : distances(model, held.features);
  }).flat();
}

/** @param widen Gives the source's model the covariance that suits some healthy rows. */
function fitterOf(
  problem: Problem,
  falseAlarmRate: number,
  random: Random,
  measure: NoveltyMeasure,
  widen: typeof allowFor,
): (healthyFeatures?: Matrix) => NoveltyModel {
  checkNumber('falseAlarmRate', falseAlarmRate, 1e-9, 0.5);
  const { source, healthy, classCount } = problem;
  const model = modelOf(source, classCount, measure);
  const sourceLimit = limitOf(heldOutDistances(problem, random, measure), falseAlarmRate);
  if (!healthy)
    return () => ({ ...model, threshold: sourceLimit || Math.sqrt(source.features.columns) });

  const folds = foldsOf(healthy, undefined, random);
  const around = (rows: Matrix): GaussianClasses => centredOn(widen(model, rows), rows);
  return (features = healthy.features) => {
    checkLength('healthyFeatures', { length: features.rows }, healthy.features.rows, 'record');
    const held = folds.flatMap(({ train, test }) =>
      distances(around(selectRows(features, train)), selectRows(features, test)),
    );
    // The centre is known only as well as the healthy rows tell it.
    const uncertainty = Math.sqrt(1 + 1 / features.rows);
    const threshold = Math.max(uncertainty * sourceLimit, limitOf(held, falseAlarmRate));
    if (threshold > 0) return { ...around(features), threshold };
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `healthy has ${features.rows} record(s); a novelty threshold needs at least 3 that differ`,
    );
  };
}

/**
 * Fits a novelty score whose threshold is set on held-out recordings. With `healthy`, it measures
 * distance from those rows; without, from the nearest source class. The covariance is the source's,
 * widened by the healthy rows' own spread.
 * @param falseAlarmRate The share of normal rows that may score above 1, up to 0.5.
 * @throws `NOT_ENOUGH_DATA` if fewer than 3 healthy rows differ.
 * @example
 * const noveltyOf = noveltyScorer(fitNovelty(problem, 0.01, createRandom(1)));
 * noveltyOf(toMatrix([[2, 2, 2, 2], [20, 2, 2, 2]])).map((score) => score > 1); // [false, true]
 */
export function fitNovelty(
  problem: Problem,
  falseAlarmRate: number,
  random: Random,
  measure: NoveltyMeasure = 'mahalanobis',
): NoveltyModel {
  return noveltyFitter(problem, falseAlarmRate, random, measure)();
}

/**
 * {@link fitNovelty} for several versions of the healthy records' features, row for row. The source
 * is cross-validated only once.
 * @example
 * const fit = noveltyFitter(problem, 0.01, createRandom(1));
 * const models = [1, 1.1].map((gain) => fit(mapMatrix(healthy.features, (value) => gain * value)));
 */
export function noveltyFitter(
  problem: Problem,
  falseAlarmRate: number,
  random: Random,
  measure: NoveltyMeasure = 'mahalanobis',
): (healthyFeatures?: Matrix) => NoveltyModel {
  return fitterOf(problem, falseAlarmRate, random, measure, allowFor);
}

/**
 * {@link fitNovelty} with no source: the healthy rows give the covariance as well as the centre.
 * @throws `NOT_ENOUGH_DATA` if fewer than 3 rows differ.
 * @example
 * const model = fitHealthyNovelty({ features: healthy.features }, 0.01, createRandom(1));
 */
export function fitHealthyNovelty(
  healthy: Unlabelled,
  falseAlarmRate: number,
  random: Random,
  measure: NoveltyMeasure = 'mahalanobis',
): NoveltyModel {
  const problem = {
    classCount: 1,
    source: { ...healthy, classes: range(healthy.features.rows).map(() => 0) },
    healthy: { ...healthy, class: 0 },
  };
  return fitterOf(problem, falseAlarmRate, random, measure, (model) => model)();
}

/**
 * Measures each row's distance to the source's class `index`, or else to its nearest class.
 * @example
 * const fromHealthy = sourceDistances(problem, 0)(target.features);
 */
export function sourceDistances(
  { source, classCount }: Problem,
  index?: number,
  measure: NoveltyMeasure = 'mahalanobis',
): (features: Matrix) => number[] {
  const model = modelOf(source, classCount, measure);
  return noveltyScorer({
    ...model,
    means: index === undefined ? model.means : selectRows(model.means, [index]),
    threshold: 1,
  });
}
