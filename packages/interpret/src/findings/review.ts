import { checkLength, type Label, type TrainingTrace } from '@shm/core';
import { embeddedOf, keptSnapshot, type TrainingState, trainingHistory } from '../history.js';
import { attentionFalling, gapOpen } from './alignment.js';
import { classesMerging, prototypeAbsorbing, targetLacksClasses } from './classes.js';
import type { Finding, Rule, Run } from './finding.js';

/** Causes come before their symptoms. */
const RULES: readonly Rule[] = [
  targetLacksClasses,
  classesMerging,
  prototypeAbsorbing,
  gapOpen,
  attentionFalling,
];

export function runOf(trace: TrainingTrace, classes: readonly Label[]): Run {
  const snapshot = keptSnapshot(trace);
  checkLength('classes', classes, snapshot.source.prototypes.length, 'class of the trace');
  const history = trainingHistory(trace);
  const [kept, first] = [snapshot, trace.snapshots[0]].map(embeddedOf);
  return {
    classes,
    history,
    state: history.find(({ epoch }) => epoch === snapshot.epoch) as TrainingState,
    kept,
    early: {
      source: first.source,
      target: { points: first.target.points, classes: kept.target.classes },
    },
  };
}

export const findingsOf = (run: Run): Finding[] => RULES.flatMap((rule) => rule(run) ?? []);

/**
 * What went wrong in a training run, judged without target labels. No finding is no proof of
 * accuracy: two states can change places and leave no sign.
 * @throws As {@link keptSnapshot} does, and `SHAPE_MISMATCH` if `classes` are not the trace's.
 * @example
 * const warnings = reviewTraining(trace, classes).map(({ text }) => text);
 */
export function reviewTraining(trace: TrainingTrace, classes: readonly Label[]): Finding[] {
  return findingsOf(runOf(trace, classes));
}
