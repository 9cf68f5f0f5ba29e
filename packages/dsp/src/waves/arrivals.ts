import { argmax, checkChoice, checkNumber, quantile, range } from '@shm/core';
import { batchOf, rateOf, signalAt } from '../batch.js';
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

/** The variance of the first 1, 2, 3… samples. */
function runningVariances(x: Float64Array): Float64Array {
  let [centre, squares] = [0, 0];
  return x.map((value, i) => {
    const gap = value - centre;
    centre += gap / (i + 1);
    squares += gap * (value - centre);
    return squares / (i + 1);
  });
}

/** Maeda's form of Akaike's criterion: the split into two stretches that each have one variance. */
function akaikeOnset(x: Float64Array, peak: number): number {
  const [before, after] = [runningVariances(x), runningVariances(x.toReversed()).reverse()];
  // A start with no noise at all would give log(0).
  const floor = 1e-16 * peak * peak;
  const fit = x.map((_, k) =>
    k < 2 || k > x.length - 2
      ? -Infinity
      : -k * Math.log(before[k - 1] + floor) - (x.length - k - 1) * Math.log(after[k] + floor),
  );
  return argmax(fit);
}

/**
 * When a wave first arrives, as a sample index and in seconds; NaN for a flat signal.
 * @example
 * const { time } = pickArrival(events); // [event, channel]
 */
export function pickArrival<I extends Input>(
  x: I,
  options: ArrivalOptions = {},
): { readonly sample: Scalar<I>; readonly time: Scalar<I> } {
  const batch = batchOf('x', x);
  const sampleRate = rateOf(options.sampleRate, batch);
  const method = checkChoice('method', options.method ?? 'aic', ['aic', 'threshold']);
  const share = checkNumber('threshold', options.threshold ?? 0.1, 1e-9, 1);
  const samples = range(batch.count).map((index) => {
    const signal = signalAt(batch, index);
    const rest = quantile(signal, 0.5);
    const size = signal.map((value) => Math.abs(value - rest));
    const top = argmax(size);
    if (size[top] === 0) return Number.NaN;
    // The quiet after the wave would be a second change, so the search ends just past the peak.
    return method === 'aic'
      ? akaikeOnset(signal.subarray(0, top + 3), size[top])
      : size.findIndex((value) => value >= share * size[top]);
  });
  return {
    sample: toScalar<I>(batch, samples),
    time: toScalar<I>(
      batch,
      samples.map((sample) => sample / sampleRate),
    ),
  };
}
