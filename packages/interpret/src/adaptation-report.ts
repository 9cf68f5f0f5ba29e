import {
  accuracy,
  type ConfusionMatrix,
  confusionMatrix,
  groupBy,
  type Label,
  macroF1,
  pick,
  range,
  type TrainingTrace,
} from '@shm/core';
import { type Plot, percent } from './plots/chart.js';
import { gapHistoryPlot, latentPlot, prototypeGapPlot } from './plots/latent.js';
import { accuracyPlot, barPlot, confusionPlot } from './plots/scores.js';
import type { Embedded } from './prototypes.js';
import type { Report, Section } from './report.js';

/** What one method made of the records that are being judged. */
export interface MethodOutcome {
  readonly name: string;
  readonly summary: string;
  readonly predicted: readonly (Label | null)[];
  readonly source: Embedded;
  readonly target: Embedded;
  readonly trace?: TrainingTrace;
}

/** Several methods on the same records. */
export interface Comparison {
  readonly classes: readonly Label[];
  /** The true label of each record, or null where it is not known. */
  readonly actual: readonly (Label | null)[];
  /** The method that was chosen comes first, and the baseline without adaptation last. */
  readonly methods: readonly MethodOutcome[];
}

/** A method's scores on the records whose label is known. */
export interface Scores {
  readonly records: number;
  readonly accuracy: number;
  readonly macroF1: number;
  readonly confusion: ConfusionMatrix;
}

/** The scores of each method, or undefined if no true label is known. */
export function scoreComparison({ classes, actual, methods }: Comparison): Scores[] | undefined {
  const known = range(actual.length).filter((i) => actual[i] !== null);
  if (known.length === 0) return undefined;
  const truth = pick(actual, known) as Label[];
  return methods.map((method) => {
    const predicted = pick(method.predicted, known);
    return {
      records: known.length,
      accuracy: accuracy(truth, predicted),
      macroF1: macroF1(truth, predicted),
      confusion: confusionMatrix(truth, predicted, classes),
    };
  });
}

function tally(predicted: readonly (Label | null)[]): [Label, number][] {
  return [...groupBy(predicted, (label) => label ?? 'undecided')]
    .map(([label, members]): [Label, number] => [label, members.length])
    .sort((a, b) => b[1] - a[1]);
}

function decisionPlot({ predicted }: MethodOutcome, classes: readonly Label[]): Plot {
  const counts = new Map([...classes.map((label) => [label, 0] as const), ...tally(predicted)]);
  return barPlot([...counts.keys()], [...counts.values()], {
    title: 'Decisions',
    caption: 'How many records were given each state.',
    axis: 'Records',
  });
}

function verdictOf({ methods }: Comparison, scores: readonly Scores[] | undefined): string {
  const [chosen] = methods;
  if (!scores) {
    const [[label, count]] = tally(chosen.predicted);
    return `The commonest decision is “${label}”, for ${count} of ${chosen.predicted.length} records. No true labels were given for them, so accuracy is not measured.`;
  }
  const baseline =
    methods.length > 1
      ? `, against ${percent(scores[scores.length - 1].accuracy)} without adaptation`
      : '';
  return `With ${chosen.name}, ${percent(scores[0].accuracy)} of ${scores[0].records} held-out records get the right state${baseline}.`;
}

/** The verdict and sections of a report on a change of condition. Add a title, and render it. */
export function describeComparison(comparison: Comparison): Pick<Report, 'verdict' | 'sections'> {
  const { classes, methods } = comparison;
  const scores = scoreComparison(comparison);
  const sections = methods.map(
    (method, i): Section => ({
      heading: method.name[0].toUpperCase() + method.name.slice(1),
      text: method.summary,
      plots: [
        scores ? confusionPlot(scores[i].confusion) : decisionPlot(method, classes),
        ...(classes.length > 1
          ? [
              latentPlot(method.source, method.target, classes),
              prototypeGapPlot(method.source, method.target, classes),
            ]
          : []),
        ...(method.trace?.snapshots.length ? [gapHistoryPlot(method.trace, classes)] : []),
      ],
    }),
  );
  if (scores) {
    sections.unshift({
      heading: 'Scores',
      table: {
        columns: ['Method', 'Accuracy', 'Macro-F1'],
        rows: methods.map(({ name }, i) => [
          name,
          percent(scores[i].accuracy),
          scores[i].macroF1.toFixed(3),
        ]),
      },
      plots: [accuracyPlot(methods.map(({ name }, i) => ({ name, ...scores[i] })))],
    });
  }
  return { verdict: verdictOf(comparison, scores), sections };
}
