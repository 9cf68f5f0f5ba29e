import { type Matrix, type Records, rowOf, selectRecords } from '@shm/core';
import {
  type Comparison,
  describeExplanation,
  type Exemplars,
  exemplarsOf,
  explainDecision,
  outcomeOf,
  type Section,
  spacedByClass,
  topFeaturesPlot,
} from '@shm/interpret';
import type { FeatureExtractor, Monitor } from '@shm/monitor';
import { type Labelled, subset } from 'example-common';
import { showProgress } from 'example-common/node';

const [SAMPLED_PER_CLASS, FRESH_PER_CLASS] = [8, 4];

/** Some of the records that the model was fitted on: those of the source, and then any of the new condition. */
export function sampleTraining(
  model: Monitor<string>,
  source: Labelled,
  fresh?: Records,
): { source: Exemplars; all: Exemplars } {
  const { features, classes } = model;
  const { records, labels } = subset(source, spacedByClass(source.labels, SAMPLED_PER_CLASS));
  const known = {
    ...records,
    features: (features.stretched?.(1) ?? features).extract(records),
    labels: labels as string[],
  };
  const some =
    fresh &&
    selectRecords(
      fresh,
      spacedByClass(new Uint8Array(fresh.data.shape[0]), FRESH_PER_CLASS * classes.length),
    );
  return {
    source: exemplarsOf(model, known),
    all: exemplarsOf(model, known, some && { ...some, features: features.extract(some) }),
  };
}

/** The methods side by side on the judged records, and the first one's decision on the last of them, explained. */
export function examine(
  monitors: readonly Monitor<string>[],
  training: ReturnType<typeof sampleTraining>,
  judged: Labelled,
): { comparison: Comparison; reasons: Section } {
  const extracted = new Map<FeatureExtractor, Matrix>();
  const methods = monitors.map((monitor, i) => {
    const rows = extracted.get(monitor.features) ?? monitor.features.extract(judged.records);
    extracted.set(monitor.features, rows);
    showProgress({ stage: 'scoring', done: i + 1, total: monitors.length });
    return outcomeOf(monitor, training.source, rows);
  });
  const [model] = monitors;
  const last = judged.labels.length - 1;
  const explanation = explainDecision(model, rowOf(extracted.get(model.features) as Matrix, last), {
    training: training.all,
  });
  const reasons = describeExplanation(explanation, {
    heading: `One decision explained: ${judged.records.recording?.[last]}`,
  });
  const isRankable =
    model.classes.length > 1 && training.source.labels.length > model.classes.length;
  return {
    comparison: { classes: model.classes, actual: judged.labels, methods },
    reasons: {
      ...reasons,
      plots: [
        ...(reasons.plots ?? []),
        ...(isRankable ? [topFeaturesPlot(training.source, { model })] : []),
      ],
    },
  };
}
