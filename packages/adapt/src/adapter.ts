import type { FitOptions, Matrix, Provenance, Saved, TrainingTrace } from '@shm/core';

/** Rows of features. There is no place for labels, so evaluation labels cannot reach a fit. */
export interface Unlabelled {
  readonly features: Matrix;
  /** Lets hold-outs keep a recording together. Without it, rows are independent. */
  readonly provenance?: Provenance;
  readonly labels?: never;
}

/** Rows of features, each with the index of its class. */
export interface Classified extends Unlabelled {
  readonly classes: readonly number[];
}

/** What an adapter is given. Features are finite, and every class has a source row. */
export interface Problem {
  readonly classCount: number;
  readonly source: Classified;
  /** From the new condition. */
  readonly target?: Unlabelled;
  /** From the new condition, and known to be of the healthy class. */
  readonly healthy?: Unlabelled & { readonly class: number };
}

/** A fitted classifier for the new condition. Its `kind` and `state` are what gets saved. */
export interface Classifier extends Saved {
  /** `[row, class]`; each row sums to 1. */
  probabilities(features: Matrix): Matrix;
  /** The space in which it compares rows, for plots. Default: the features themselves. */
  embed?(features: Matrix): Matrix;
}

/** One way to adapt that was weighed. */
export type Candidate = {
  readonly name: string;
  /** Why it was turned down; absent if it passed. */
  readonly doubt?: string;
};

/** How an adapter chose, with no target label. */
export type Choice = {
  /** The estimated share of each class in the target. */
  readonly shares: readonly number[];
  /** In order of preference. */
  readonly candidates: readonly Candidate[];
  /** A candidate's name, or `source only`. */
  readonly chosen: string;
};

/** What an adapter returns. */
export interface Adaptation {
  readonly classifier: Classifier;
  /** What was done and why, in a sentence or two for a report. */
  readonly summary: string;
  readonly evidence?: Choice;
  readonly trace?: TrainingTrace;
}

/** A way to carry a classifier to a new condition. Implement it to add a method. */
export interface Adapter {
  readonly name: string;
  /** Asks `fitMonitor` to undo any uniform change of frequency before it computes the new condition's features. */
  readonly compensate?: boolean;
  fit(problem: Problem, options: FitOptions): Promise<Adaptation>;
}
