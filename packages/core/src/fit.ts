import { ShmError } from './errors.js';

/** How far one stage of a fit has come. */
export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

/** What every `fit…` function takes. */
export interface FitOptions {
  /** The same seed gives the same bits on one machine. Default 0. */
  readonly seed?: number;
  /** Aborting it rejects the fit with the code `ABORTED`. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

const BUSY_MS = 100;
let lastPause = 0;

/**
 * Reports progress, lets the event loop run now and then, and throws once the fit is aborted.
 * @throws `ABORTED`.
 * @example
 * const options: FitOptions = { signal: AbortSignal.timeout(60_000) };
 * for (let done = 1; done <= 10; done++)
 *   await reportProgress(options, { stage: 'training', done, total: 10 });
 */
export async function reportProgress(
  { signal, onProgress }: FitOptions,
  progress: Progress,
): Promise<void> {
  onProgress?.(progress);
  if (performance.now() - lastPause > BUSY_MS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastPause = performance.now();
  }
  if (signal?.aborted) {
    throw new ShmError('ABORTED', `aborted during ${progress.stage}`, { cause: signal.reason });
  }
}
