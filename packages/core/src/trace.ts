/** One epoch of training. */
export type TraceEpoch = {
  /** Counted from 1. */
  readonly epoch: number;
  /** The mean of each loss term over the epoch's steps, before weighting. */
  readonly losses: Readonly<Record<string, number>>;
  /** The label-free score by which checkpoints are compared, where the method has one. */
  readonly score?: number;
};

/** A sample of one domain's rows, as the network saw them. */
export type TraceDomain = {
  /** `[class][latent]`; null for a class that no row has been assigned to. */
  readonly prototypes: readonly (readonly number[] | null)[];
  /** `[row][latent]`, for the same rows in every snapshot. */
  readonly latent: readonly (readonly number[])[];
  /** Class indices: true for the source, predicted for the target. */
  readonly classes: readonly number[];
  /** Prediction entropy divided by log K. */
  readonly entropy: readonly number[];
  /** Whether each row passes the entropy gate, as every source row does. */
  readonly confident: readonly boolean[];
  /** The attention weight that training gives each row. */
  readonly attention: readonly number[];
};

/** The latent space after one epoch. */
export type TraceSnapshot = {
  readonly epoch: number;
  readonly source: TraceDomain;
  readonly target: TraceDomain;
  /** The fraction of the sampled target rows that pass the entropy gate. */
  readonly coverage: number;
};

/** What happened while a network was trained. It survives `JSON.stringify`. */
export type TrainingTrace = {
  readonly epochs: readonly TraceEpoch[];
  readonly snapshots: readonly TraceSnapshot[];
  /** The epoch whose weights were kept. */
  readonly selectedEpoch: number;
};
