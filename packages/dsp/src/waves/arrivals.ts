import { argmax, checkChoice, checkNumber, quantile, range } from '@shm/core';
import { batchOf, rateOf } from '../batch.js';
import { type Input, type Scalar, toScalar } from '../results.js';

/** Options of {@link pickArrival}. */
export interface ArrivalOptions {
  /** In Hz. `Records` carry their own. */
  readonly sampleRate?: number;
  /** `aic`, the default, finds where the variance changes; `threshold` finds the first large sample. */
  readonly method?: 'aic' | 'threshold';
  /** For `threshold`: a share of the signal's peak. Default 0.1. */
  readonly threshold?: number;
}

/** For each split, the log-likelihood of the samples up to it, going by `step`, under their own variance. */
function addFits(fit: Float64Array, x: Float64Array, step: 1 | -1, floor: number): void {
  let centre = 0;
  let squares = 0;
  for (let count = 1, i = step > 0 ? 0 : x.length - 1; count < x.length; count++, i += step) {
    const gap = x[i] - centre;
    centre += gap / count;
    squares += gap * (x[i] - centre);
    fit[step > 0 ? i + 1 : i] -= (step > 0 ? count : count - 1) * Math.log(squares / count + floor);
  }
}

/** Maeda's form of Akaike's criterion: the split into two stretches that each have one variance. */
function akaikeOnset(x: Float64Array, peak: number): number {
  const fit = new Float64Array(x.length).fill(-Infinity, 0, 2).fill(-Infinity, -1);
  // A start with no noise at all would give log(0).
  for (const step of [1, -1] as const) addFits(fit, x, step, 1e-16 * peak * peak);
  return argmax(fit);
}

function arrivalIn(signal: Float64Array, method: 'aic' | 'threshold', share: number): number {
  const rest = quantile(signal, 0.5);
  let top = 0;
  let peak = 0;
  for (let i = 0; i < signal.length; i++) {
    if (Math.abs(signal[i] - rest) <= peak) continue;
    top = i;
    peak = Math.abs(signal[i] - rest);
  }
  if (peak === 0) return Number.NaN;
  // The quiet after the wave would be a second change, so the search ends just past the peak.
  if (method === 'aic') return akaikeOnset(signal.subarray(0, top + 3), peak);
  let first = 0;
  while (Math.abs(signal[first] - rest) < share * peak) first++;
  return first;
}

/**
 * When a wave first arrives, as a sample index and in seconds; NaN for a flat signal.
 *
 * @throws `NON_FINITE` for NaN or Infinity.
 * @example
 * pickArrival([0, 0, 0, 1, -1, 0], { sampleRate: 100, method: 'threshold' }).time; // 0.03
 */
export function pickArrival<I extends Input>(
  x: I,
  options: ArrivalOptions = {},
): { readonly sample: Scalar<I>; readonly time: Scalar<I> } {
  const batch = batchOf('x', x);
  const sampleRate = rateOf(options.sampleRate, batch);
  const method = checkChoice('method', options.method ?? 'aic', ['aic', 'threshold']);
  const share = checkNumber('threshold', options.threshold ?? 0.1, 1e-9, 1);
  const samples = range(batch.count).map((index) => arrivalIn(batch.peek(index), method, share));
  return {
    sample: toScalar<I>(batch, samples),
    time: toScalar<I>(
      batch,
      samples.map((sample) => sample / sampleRate),
    ),
  };
}
