import { createRandom, mean, range, standardDeviation } from '@shm/core';

/** One figure, as a fraction where higher is better. */
export interface Row {
  readonly name: string;
  readonly method: string;
  readonly mean: number;
  /** Over the seeds. */
  readonly std: number;
  readonly seeds: number;
  readonly goal?: number;
  /** For a testbed: the figure must stay under this. */
  readonly ceiling?: number;
}

export interface Study {
  /** Says whether the data is measured or simulated. */
  readonly description: string;
  /** The folder under SHM_DATA_DIR that it needs. */
  readonly data?: string;
  run(options: { readonly full: boolean; readonly folder: string }): Promise<Row[]>;
}

export const SEEDS: readonly number[] = range(5);

/** A row from one value for each seed. */
export function summarise(
  name: string,
  method: string,
  values: readonly number[],
  marks: Pick<Row, 'goal' | 'ceiling'> = {},
): Row {
  return {
    name,
    method,
    mean: mean(values),
    std: values.length > 1 ? standardDeviation(values, 1) : 0,
    seeds: values.length,
    ...marks,
  };
}

/** 0 in the process that reports. */
export const WORKER: number = Number(process.env.SHM_STUDY_WORKER ?? 0);

/** Runs `work` on each item, one at a time, in an order that differs between processes. */
export async function each<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const forward = range(items.length);
  const order = [forward, forward.toReversed()][WORKER] ?? createRandom(WORKER).shuffled(forward);
  const results = new Array<U>(items.length);
  for (const i of order) results[i] = await work(items[i]);
  return results;
}
