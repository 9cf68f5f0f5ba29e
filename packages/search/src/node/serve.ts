import { checkPositive, ShmError } from '@shm/core';
import type { Job } from 'bullmq';
import type { QueueOptions } from './queue.js';

import { connect, ignore, type Outcome, queueName } from './redis.js';
import { onThreads, openTrialFile } from './trial-file.js';

/** Settings of {@link startWorker}. */
export interface WorkerOptions extends Pick<QueueOptions, 'redis'> {
  /** Default: one for each core. */
  readonly threads?: number;
  /** Seconds after which a silent worker's trial goes to another. Default 30. */
  readonly lock?: number;
}

/**
 * Serves the searches that use the same trial file. Jobs carry only settings, never code. Trials
 * run on threads, so that the lock on a job is renewed while it trains.
 * @throws `UNREACHABLE` if Redis does not answer.
 * @example
 * const worker = await startWorker('trial.mjs', { redis: 'redis://127.0.0.1:6379', threads: 4 });
 * process.once('SIGTERM', worker.close);
 */
export async function startWorker(
  trial: string | URL,
  { redis, threads, lock = 30 }: WorkerOptions,
): Promise<{ close(): Promise<void> }> {
  const lockDuration = 1000 * checkPositive('lock', lock);
  const file = await openTrialFile(trial);
  const executor = onThreads(file, threads);
  const { Worker, connection } = await connect(redis);
  const process = ({ data }: Job): Promise<Outcome> =>
    executor.run(data).then(
      (metrics) => ({ metrics }),
      (error) => ({
        code: error instanceof ShmError ? error.code : undefined,
        message: error.message,
      }),
    );
  const worker = new Worker(queueName(file), process, {
    connection,
    concurrency: executor.concurrency,
    lockDuration,
    stalledInterval: lockDuration,
    maxStalledCount: 10,
  });
  await worker.on('error', ignore).waitUntilReady();
  return { close: () => worker.close().then(executor.close) };
}
