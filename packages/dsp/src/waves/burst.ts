import { checkInteger, checkNumber, checkPositive } from '@shm/core';
import { getWindow, type WindowSpec } from '../spectra/windows.js';

/** Options of {@link toneBurst}. */
export interface BurstOptions {
  /** In Hz. */
  readonly frequency: number;
  readonly cycles: number;
  readonly sampleRate: number;
  /** Default `'hann'`. */
  readonly window?: WindowSpec;
  /** Samples in all; zeros follow the burst. Default: the burst's own. */
  readonly length?: number;
}

/**
 * A windowed sine of unit amplitude that starts at sample 0.
 * @example
 * toneBurst({ frequency: 250e3, cycles: 5, sampleRate: 5e6, length: 1000 });
 */
export function toneBurst(options: BurstOptions): Float64Array {
  const sampleRate = checkPositive('sampleRate', options?.sampleRate);
  const turn =
    checkNumber('frequency', checkPositive('frequency', options.frequency), 0, sampleRate / 2) /
    sampleRate;
  const window = getWindow(
    options.window ?? 'hann',
    Math.round(checkPositive('cycles', options.cycles) / turn) + 1,
    { symmetric: true },
  );
  const burst = new Float64Array(
    checkInteger('length', options.length ?? window.length, window.length, 2 ** 28),
  );
  burst.set(window.map((weight, i) => weight * Math.sin(2 * Math.PI * turn * i)));
  return burst;
}
