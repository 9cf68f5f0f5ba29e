import { invalidArgument, ShmError } from '@shm/core';
import type { Chunk } from './chunks.js';
import { type Decision, lazyStreamer, type StreamOptions, type Verdicts } from './streamer.js';

/** Where chunks come from. */
export type ChunkSource = AsyncIterable<Chunk> | Iterable<Chunk> | ReadableStream<Chunk>;

interface Reader {
  next(): Promise<{ done?: boolean; value?: Chunk }> | IteratorResult<Chunk>;
  return?(): unknown;
}

function readerOf(source: ChunkSource): Reader {
  if (typeof source === 'object' && source !== null) {
    // Not every browser's streams are iterable.
    if ('getReader' in source) {
      const reader = source.getReader();
      return { next: () => reader.read(), return: () => reader.cancel() };
    }
    if (Symbol.asyncIterator in source) return source[Symbol.asyncIterator]();
    if (Symbol.iterator in source) return source[Symbol.iterator]();
  }
  throw invalidArgument('chunks', source, 'an iterable, an async iterable or a ReadableStream');
}

/** `Promise.race` would keep every chunk alive for as long as the signal. */
function unlessAborted<T>(work: () => T | Promise<T>, signal?: AbortSignal): T | Promise<T> {
  if (!signal) return work();
  return new Promise((resolve, reject) => {
    const stop = (): void =>
      reject(new ShmError('ABORTED', 'the stream was aborted', { cause: signal.reason }));
    if (signal.aborted) return stop();
    const result = Promise.resolve(work());
    signal.addEventListener('abort', stop);
    result.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/**
 * Chunks in, timed decisions out. The source is read only as decisions are asked for, and is
 * closed when the loop is left. The decisions do not depend on how the samples are chunked.
 * @throws `ABORTED` once `signal` is, even while the source is silent.
 * @example
 * const raised: number[] = [];
 * for await (const { end, alarm } of streamDecisions([records], { monitor }))
 *   if (alarm) raised.push(end);
 */
export async function* streamDecisions<P extends Verdicts>(
  chunks: ChunkSource,
  options: StreamOptions<P> & { readonly signal?: AbortSignal },
): AsyncGenerator<Decision<P>, void> {
  const decide = lazyStreamer(options);
  const { signal } = options;
  const reader = readerOf(chunks);
  try {
    for (;;) {
      const { done, value } = await unlessAborted(() => reader.next(), signal);
      if (done) return;
      for (const decision of decide(value as Chunk)) yield unlessAborted(() => decision, signal);
    }
  } finally {
    // A silent source may never finish closing, and a failed one has reported already.
    const closing = Promise.resolve(reader.return?.()).catch(() => {});
    if (!signal?.aborted) await closing;
  }
}

/**
 * {@link streamDecisions} as a Web Stream. A write waits until the last chunk's decisions are read.
 * @example
 * const { readable, writable } = createDecisionStream({ monitor });
 * void writable.getWriter().write([signal, signal]);
 * (await readable.getReader().read()).value?.end; // 1.024
 */
export function createDecisionStream<P extends Verdicts>(
  options: StreamOptions<P>,
): TransformStream<Chunk, Decision<P>> {
  const decide = lazyStreamer(options);
  return new TransformStream({
    transform(chunk, controller): void {
      for (const decision of decide(chunk)) controller.enqueue(decision);
    },
  });
}
