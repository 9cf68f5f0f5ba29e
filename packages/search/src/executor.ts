import type { Configuration } from './space.js';

/** One run of one configuration. */
export interface Trial<C = Configuration> {
  readonly configuration: C;
  readonly seed: number;
  /** The share of a full run to spend, such as of its epochs: 1 unless the search halves. */
  readonly budget: number;
}

/** Finite numbers by name. A higher `score` is better; the others are only recorded. */
export type Metrics = { readonly score: number } & Readonly<Record<string, number>>;

/** Your trial. Its result must depend on the trial alone. Only a run in process gets a `signal`. */
export type TrialFunction<C = Configuration> = (
  trial: Trial<C>,
  signal?: AbortSignal,
) => Metrics | Promise<Metrics>;

/** Where trials run. Implement it to add a way. It serves one search, which closes it. */
export interface Executor<C = Configuration> {
  /** How many trials to hand it at a time. */
  readonly concurrency: number;
  run(trial: Trial<C>): Promise<Metrics>;
  /** Stops what is running, and frees what it holds. */
  close(): Promise<void>;
}

/**
 * Runs trials one after the other, in this thread.
 * @example
 * const trials = inProcess<{ gain: number }>(({ configuration: { gain } }) => ({ score: -gain }));
 * const { best } = await runSearch(trials, { space: { gain: [1, 2] }, configurations: 2 });
 */
export function inProcess<C>(run: TrialFunction<C>): Executor<C> {
  const stopper = new AbortController();
  return {
    concurrency: 1,
    run: async (trial) => run(trial, stopper.signal),
    close: async () => stopper.abort(),
  };
}
