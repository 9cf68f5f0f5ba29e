import {
  argmaxRows,
  foldsByRecording,
  mean,
  pick,
  type Random,
  type Split,
  selectRows,
} from '@shm/core';
import type { Classified, Problem, Unlabelled } from '../adapter.js';
import { discriminantOf, fitGaussianClasses } from './gaussian.js';
import { linearClassifier } from './linear.js';

const FOLDS = 5;

export function foldsOf(
  { features, provenance }: Unlabelled,
  classes: readonly number[] | undefined,
  random: Random,
): Split[] {
  return foldsByRecording(provenance ?? { count: features.rows }, classes, FOLDS, random);
}

/** For each fold of the source: the other rows, and the rows held out. */
export function* crossValidate(
  source: Classified,
  classCount: number,
  random: Random,
): Generator<{ rest: Classified; held: Classified }> {
  const part = (rows: readonly number[]): Classified => ({
    features: selectRows(source.features, rows),
    classes: pick(source.classes, rows),
  });
  for (const { train, test } of foldsOf(source, source.classes, random)) {
    const rest = part(train);
    if (new Set(rest.classes).size === classCount) yield { rest, held: part(test) };
  }
}

/**
 * The accuracy of source only on held-out source recordings; NaN if nothing can be held out.
 * @example
 * const score = heldOutAccuracy(problem, createRandom(1));
 */
export function heldOutAccuracy({ source, classCount }: Problem, random: Random): number {
  const hits = Array.from(crossValidate(source, classCount, random), ({ rest, held }) =>
    argmaxRows(
      linearClassifier(discriminantOf(fitGaussianClasses(rest, classCount))).probabilities(
        held.features,
      ),
    ).map((k, i) => Number(k === held.classes[i])),
  );
  return mean(hits.flat());
}
