import { checkPositive, ShmError, type ShmErrorCode } from '@shm/core';
import type { ConnectionOptions, Job } from 'bullmq';
import type { Executor, Metrics, Trial } from '../executor.js';
import { onThreads, openTrialFile, type TrialFile } from './trial-file.js';

/** Where workers on other machines find trials. */
export interface QueueOptions {
  /** Such as `redis://127.0.0.1:6379`. */
  readonly redis: string;
  /** Seconds without any worker after which the search fails. Default 120. */
  readonly patience?: number;
}

/** Settings of {@link startWorker}. */
export interface WorkerOptions extends Pick<QueueOptions, 'redis'> {
  /** Default: one for each core. */
  readonly threads?: number;
  /** Seconds after which a silent worker's trial goes to another. Default 30. */
  readonly lock?: number;
}

type Outcome = { metrics: Metrics } | { code?: ShmErrorCode; message: string };

const CONNECT_MS = 3000;
const IN_FLIGHT = 512;
const queueName = ({ digest }: TrialFile): string => `shm-${digest}`;
const ignore = (): void => {};

function hostOf(redis: string): string {
  if (/^rediss?:\/\//.test(redis) && URL.canParse(redis)) return new URL(redis).host;
  // The text may hold a password, so it is not repeated.
  throw new ShmError('INVALID_ARGUMENT', 'redis must be a URL such as redis://127.0.0.1:6379');
}

const unreachable = (redis: string, cause?: unknown): ShmError =>
  new ShmError(
    'UNREACHABLE',
    `cannot reach Redis at ${hostOf(redis)}${cause ? `: ${(cause as Error).message}` : ''}`,
  );

async function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it does not answer')), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** BullMQ, once Redis has answered: left alone, it would retry without end. */
async function connect(
  redis: string,
): Promise<typeof import('bullmq') & { connection: ConnectionOptions }> {
  hostOf(redis);
  const [bullmq, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]);
  const probe = new Redis(redis, { lazyConnect: true, retryStrategy: () => null });
  let cause: unknown;
  probe.on('error', (error) => {
    cause ??= error;
  });
  try {
    await within(
      CONNECT_MS,
      probe.connect().then(() => probe.ping()),
    );
  } catch (error) {
    throw unreachable(redis, cause ?? error);
  } finally {
    probe.disconnect();
  }
  return { ...bullmq, connection: { url: redis } };
}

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

/**
 * Serves the searches that use the same trial file. Jobs carry only settings, never code. Trials
 * run on threads, so that the lock on a job is renewed while it trains.
 *
 * @throws `UNREACHABLE` if Redis does not answer.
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
