import { ShmError, type ShmErrorCode } from '@shm/core';
import type { ConnectionOptions } from 'bullmq';
import type { Metrics } from '../executor.js';
import type { TrialFile } from './trial-file.js';

export type Outcome = { metrics: Metrics } | { code?: ShmErrorCode; message: string };

export const CONNECT_MS = 3000;
export const queueName = ({ digest }: TrialFile): string => `shm-${digest}`;
export const ignore = (): void => {};

function hostOf(redis: string): string {
  if (/^rediss?:\/\//.test(redis) && URL.canParse(redis)) return new URL(redis).host;
  // The text may hold a password, so it is not repeated.
  throw new ShmError('INVALID_ARGUMENT', 'redis must be a URL such as redis://127.0.0.1:6379');
}

export const unreachable = (redis: string, cause?: unknown): ShmError =>
  new ShmError(
    'UNREACHABLE',
    `cannot reach Redis at ${hostOf(redis)}${cause ? `: ${(cause as Error).message}` : ''}`,
  );

export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it does not answer')), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** BullMQ, once Redis has answered: left alone, it would retry without end. */
export async function connect(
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
