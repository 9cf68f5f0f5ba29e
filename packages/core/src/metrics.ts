import { checkLength } from './checks.js';
import { ShmError } from './errors.js';
import type { Label } from './labels.js';
import { mean, sum } from './statistics.js';

/** Decisions, in which `null` is a record that could not be decided. It counts as wrong. */
export type Predicted<L extends Label> = ArrayLike<L | null>;

/** How often each true class (row) was given each label (column). */
export interface ConfusionMatrix<L extends Label = Label> {
  readonly classes: L[];
  readonly counts: number[][];
  /** For each true class, its records that got no decision. */
  readonly undecided: number[];
}

function checkPairs(actual: ArrayLike<Label>, predicted: Predicted<Label>): void {
  checkLength('predicted', predicted, actual.length, 'true label');
  if (actual.length === 0) throw new ShmError('NOT_ENOUGH_DATA', 'actual has no labels to score');
}

/**
 * The fraction of decisions that are right.
 * @throws `SHAPE_MISMATCH` for lists of unequal length, and `NOT_ENOUGH_DATA` for empty ones.
 * @example
 * accuracy(['ok', 'ok', 'crack', 'crack'], ['ok', 'ok', 'crack', null]); // 0.75
 */
export function accuracy<L extends Label>(actual: ArrayLike<L>, predicted: Predicted<L>): number {
  checkPairs(actual, predicted);
  let right = 0;
  for (let i = 0; i < actual.length; i++) if (actual[i] === predicted[i]) right++;
  return right / actual.length;
}

/**
 * Counts decisions. Classes come in `order`, then in order of first appearance.
 * @throws As {@link accuracy} does.
 * @example
 * confusionMatrix(['ok', 'ok', 'crack'], ['ok', 'crack', 'crack']).counts; // [[1, 1], [0, 1]]
 */
export function confusionMatrix<L extends Label>(
  actual: ArrayLike<L>,
  predicted: Predicted<L>,
  order: readonly L[] = [],
): ConfusionMatrix<L> {
  checkPairs(actual, predicted);
  const seen = new Set<L | null>(order);
  for (const list of [actual, predicted]) for (let i = 0; i < list.length; i++) seen.add(list[i]);
  const classes = [...seen].filter((label) => label !== null);
  const index = new Map(classes.map((label, i) => [label, i]));
  const counts = classes.map(() => classes.map(() => 0));
  const undecided = classes.map(() => 0);
  for (let i = 0; i < actual.length; i++) {
    const row = index.get(actual[i]) as number;
    const decision = predicted[i];
    if (decision === null) undecided[row]++;
    else counts[row][index.get(decision) as number]++;
  }
  return { classes, counts, undecided };
}

/**
 * For each class that occurs in `actual`, the fraction of its records that were found.
 * @throws As {@link accuracy} does.
 * @example
 * perClassRecall(['ok', 'ok', 'crack'], ['ok', 'crack', 'crack']).get('ok'); // 0.5
 */
export function perClassRecall<L extends Label>(
  actual: ArrayLike<L>,
  predicted: Predicted<L>,
): Map<L, number> {
  const { classes, counts, undecided } = confusionMatrix(actual, predicted);
  const recalls = classes.map(
    (label, k) => [label, counts[k][k] / (sum(counts[k]) + undecided[k])] as const,
  );
  return new Map(recalls.filter(([, recall]) => !Number.isNaN(recall)));
}

/**
 * The mean F1 score over the classes that occur on either side, as scikit-learn's.
 * @throws As {@link accuracy} does.
 * @example
 * macroF1(['ok', 'ok', 'crack', 'crack'], ['ok', 'crack', 'ok', 'crack']); // 0.5
 */
export function macroF1<L extends Label>(actual: ArrayLike<L>, predicted: Predicted<L>): number {
  const { counts, undecided } = confusionMatrix(actual, predicted);
  return mean(
    counts.map(
      (row, k) => (2 * row[k]) / (sum(row) + undecided[k] + sum(counts.map((other) => other[k]))),
    ),
  );
}
