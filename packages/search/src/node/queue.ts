import { checkPositive, ShmError } from '@shm/core';
import type { Job } from 'bullmq';
import type { Executor, Metrics, Trial } from '../executor.js';
import {
  CONNECT_MS,
  connect,
  ignore,
  type Outcome,
  queueName,
  unreachable,
  within,
} from './redis.js';
import type { TrialFile } from './trial-file.js';

/** Where workers on other machines find trials. */
export interface QueueOptions {
  /** Such as `redis://127.0.0.1:6379`. */
  readonly redis: string;
  /** Seconds without any worker after which the search fails. Default 120. */
  readonly patience?: number;
}

const IN_FLIGHT = 512;

export async function onQueue<C>(
  file: TrialFile,
  { redis, patience = 120 }: QueueOptions,
): Promise<Executor<C>> {
  checkPositive('patience', patience);
  const { Queue, QueueEvents, connection } = await connect(redis);
  const queue = new Queue(queueName(file), { connection }).on('error', ignore).setMaxListeners(0);
  const events = new QueueEvents(queueName(file), { connection })
    .on('error', ignore)
    .setMaxListeners(0);
  await events.waitUntilReady();
  const open = new Map<Job, (error: Error) => void>();
  let seen = performance.now();
  let failure: ShmError | undefined;
  const watch = setInterval(async () => {
    const workers = await within(CONNECT_MS, queue.getWorkersCount()).catch(() => undefined);
    if (workers) seen = performance.now();
    if (performance.now() - seen < 1000 * patience) return;
    failure =
      workers === undefined
        ? unreachable(redis)
        : new ShmError(
            'UNREACHABLE',
            `no worker came in ${patience} s; start shm-search-worker with the same trial file and Redis`,
          );
    for (const reject of open.values()) reject(failure);
  }, 1000);
  return {
    concurrency: IN_FLIGHT,
    async run(trial: Trial<C>): Promise<Metrics> {
      const job = await queue.add('trial', trial);
      const outcome = await new Promise<Outcome>((resolve, reject) => {
        open.set(job, reject);
        job.waitUntilFinished(events).then(resolve, reject);
      });
      open.delete(job);
      job.remove().catch(ignore);
      if ('metrics' in outcome) return outcome.metrics;
      throw outcome.code ? new ShmError(outcome.code, outcome.message) : new Error(outcome.message);
    },
    async close(): Promise<void> {
      clearInterval(watch);
      await within(
        CONNECT_MS,
        Promise.allSettled([...open.keys()].map((job) => job.remove())),
      ).catch(ignore);
      await within(CONNECT_MS, Promise.all([queue.close(), events.close()])).catch(() => {
        void Promise.allSettled([queue.disconnect(), events.disconnect()]);
      });
    },
  };
}
