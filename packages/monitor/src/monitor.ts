import { type Choice, type Classifier, type NoveltyModel, noveltyScorer } from '@shm/adapt';
import {
  argmax,
  checkLayout,
  type Label,
  type Matrix,
  type RecordLayout,
  type Records,
  range,
  selectRecords,
  type TrainingTrace,
  toLists,
} from '@shm/core';
import { type Fault, findFaults } from './faults.js';
import type { FeatureExtractor } from './features.js';
import { extractChecked } from './features.js';
import type { Baseline } from './long-term/baseline.js';
import { baselineDecisions } from './long-term/predict.js';

/**
 * The label of a record that matches no damage class but is too far from healthy.
 * @example
 * const needsInspection = healthyMonitor.predict(nextDay).labels.includes(UNKNOWN);
 */
export const UNKNOWN = 'unknown';

/**
 * The label of a record whose measured conditions lie outside those of the healthy records. It says nothing of damage.
 * @example
 * const unjudged = healthyMonitor.predict(nextDay).labels.filter((label) => label === OUTSIDE);
 */
export const OUTSIDE = 'outside conditions';

/** A decision for each record. */
export interface Prediction<L extends Label> {
  /**
   * `null` for a record with a fault; with no source, only if no channel is left. `'unknown'` occurs only
   * if the fit had `healthy` records, and `'outside conditions'` only if it had nothing else.
   */
  readonly labels: (L | typeof UNKNOWN | typeof OUTSIDE | null)[];
  /** `[record][class]`, in the order of `classes`. NaN for a record with a fault. */
  readonly probabilities: number[][];
  /** Distance from the healthy records, or without any from the nearest source class. Above 1 is novel. */
  readonly novelty: number[];
  readonly classes: readonly L[];
  /** The channels that could not be used. */
  readonly faults: Fault[];
}

/** All that a monitor is made of. */
export interface MonitorParts<L extends Label> {
  /** The source's labels, in order of first appearance. */
  readonly classes: readonly L[];
  /** The label given with the `healthy` records. */
  readonly healthyLabel?: L;
  /** What records must look like. */
  readonly layout: RecordLayout;
  /** Channels that were flat throughout the source, and so may be flat later. */
  readonly flatChannels: readonly number[];
  readonly features: FeatureExtractor;
  readonly classifier: Classifier;
  /** With a `baseline`, it measures what the environment leaves of the features. */
  readonly noveltyModel: NoveltyModel;
  /** With no source: the healthy records' features, and their environmental model. */
  readonly baseline?: Baseline;
  /** The adapter's name. */
  readonly method: string;
  /** What the adapter did, and why. */
  readonly summary: string;
  /** The class shares found, and the candidates weighed, where the adapter chose between some. */
  readonly evidence?: Choice;
  /** From a neural adapter. It is not saved. */
  readonly trace?: TrainingTrace;
}

/** A fitted, immutable damage classifier. */
export interface Monitor<L extends Label = Label> extends MonitorParts<L> {
  /**
   * Decides each record. One with a gap or a dead channel is left undecided.
   * @throws `SHAPE_MISMATCH` or `SAMPLE_RATE_MISMATCH` if the records differ from `layout`.
   */
  predict(records: Records): Prediction<L>;
  /** Decides rows that `features.extract` made, so that several monitors can share them. */
  decide(rows: Matrix): Prediction<L>;
}

export function createMonitor<L extends Label>(parts: MonitorParts<L>): Monitor<L> {
  const { classes, healthyLabel, layout, features, classifier } = parts;
  if (parts.baseline)
    return Object.freeze({
      ...parts,
      classes: Object.freeze(classes),
      ...baselineDecisions(parts, parts.baseline),
    });
  const noveltyOf = noveltyScorer(parts.noveltyModel);
  const decide = (rows: Matrix): Prediction<L> => {
    const probabilities = toLists(classifier.probabilities(rows));
    const novelty = noveltyOf(rows);
    const labels = probabilities.map((row, i) => {
      const label = classes[argmax(row)];
      return label === healthyLabel && novelty[i] > 1 ? UNKNOWN : label;
    });
    return { labels, probabilities, novelty, classes, faults: [] };
  };
  const predict = (records: Records): Prediction<L> => {
    checkLayout('records', records, layout, 'the monitor');
    const faults = findFaults(records, parts.flatChannels);
    const faulty = new Set(faults.map(({ record }) => record));
    const all = range(records.data.shape[0]);
    const usable = all.filter((record) => !faulty.has(record));
    const decided =
      usable.length > 0
        ? decide(
            extractChecked(features, faults.length > 0 ? selectRecords(records, usable) : records),
          )
        : undefined;
    const spread = <T>(values: readonly T[] = [], missing: () => T): T[] => {
      let next = 0;
      return all.map((record) => (faulty.has(record) ? missing() : values[next++]));
    };
    return {
      labels: spread(decided?.labels, () => null),
      probabilities: spread(decided?.probabilities, () => classes.map(() => Number.NaN)),
      novelty: spread(decided?.novelty, () => Number.NaN),
      classes,
      faults,
    };
  };
  return Object.freeze({ ...parts, classes: Object.freeze(classes), predict, decide });
}
