import { checkChoice, checkNumber, checkPositive, range, ShmError, sum } from '@shm/core';
import type { NdArray } from 'ndarray';
import { type Batch, batchOf, type Signals, signalAt } from '../batch.js';
import { collect, type Input, type Series } from '../results.js';
import { type ComplexOf, complexBatches } from '../spectra/fourier.js';
import type { SegmentOptions } from '../spectra/segments.js';
import { mapPairSpectra, type OverFrequency, writeCoherence } from '../spectra/welch.js';

/** A frequency response function, in response units per force unit. */
export interface Frf<T = Float64Array> extends OverFrequency, ComplexOf<T> {
  /** Magnitude-squared, from 0 to 1. */
  readonly coherence: T;
}

/** Which signal is taken to carry the noise. */
export interface EstimatorOptions {
  /** `H1`, the default: the response. `H2`: the force. `Hv`: both, by total least squares. */
  readonly estimator?: 'H1' | 'H2' | 'Hv';
  /** For `Hv`: the response's noise power over the force's, in their own units. Default 1. */
  readonly noiseRatio?: number;
}

/** Writes `[re, im, coherence]` from `[xy, xx, yy]`. A bin with nothing in common gets 0. */
export function estimatorOf(
  options: EstimatorOptions,
): (spectra: readonly Float64Array[], out: readonly Float64Array[]) => void {
  const estimator = checkChoice('estimator', options.estimator ?? 'H1', ['H1', 'H2', 'Hv']);
  const ratio = checkPositive('noiseRatio', options.noiseRatio ?? 1);
  // Every estimator is the cross-spectrum times a real factor.
  const factorOf = (cross: number, input: number, output: number): number => {
    if (estimator === 'H1') return 1 / input;
    if (estimator === 'H2') return output / cross;
    const excess = output - ratio * input;
    const root = Math.sqrt(excess * excess + 4 * ratio * cross);
    return excess > 0 ? (excess + root) / (2 * cross) : (2 * ratio) / (root - excess);
  };
  return (spectra, [re, im, coherence]) => {
    const [xy, xx, yy] = spectra;
    for (let k = 0; k < re.length; k++) {
      const cross = xy[2 * k] ** 2 + xy[2 * k + 1] ** 2;
      const factor = cross > 0 ? factorOf(cross, xx[2 * k], yy[2 * k]) : 0;
      re[k] = factor * xy[2 * k];
      im[k] = factor * xy[2 * k + 1];
    }
    writeCoherence(spectra, coherence);
  };
}

/**
 * The frequency response from a random or swept test, by Welch's method. Batches broadcast, so one
 * force channel can drive many responses.
 *
 * @throws `NON_FINITE` for NaN or Infinity; `SHAPE_MISMATCH` for unequal lengths, or a segment longer than the signals.
 * @example
 * const { frequency, re, im, coherence } = frf(force, response, { sampleRate: 1000, segmentLength: 1024 });
 */
export function frf<X extends Input, Y extends Input>(
  force: X,
  response: Y,
  options: SegmentOptions & EstimatorOptions = {},
): Frf<Series<X | Y>> {
  const { frequency, results } = mapPairSpectra<X | Y>(
    { force, response },
    options,
    { spectra: 3, results: 3 },
    estimatorOf(options),
  );
  return { frequency, re: results[0], im: results[1], coherence: results[2] };
}

/**
 * Averages runs, which lie along the first axis, weighting each bin by its coherence. Runs under
 * `minCoherence` (default 0.8) are left out of a bin, unless all are. The result's coherence is the
 * weighted mean, so it shows such bins.
 *
 * @example
 * const { frequency, re, im } = poolFrfs(frf(force, responses, { segmentLength: 1024 }));
 */
export function poolFrfs(
  runs: Frf<NdArray<Float64Array>>,
  options: { readonly minCoherence?: number } = {},
): Frf<NdArray<Float64Array>> {
  const gate = checkNumber('minCoherence', options.minCoherence ?? 0.8, 0, 1);
  const [re, im] = complexBatches('runs', runs) as Batch[];
  const parts = [re, im, batchOf('runs.coherence', runs.coherence)];
  if (re.shape.length === 0)
    throw new ShmError(
      'SHAPE_MISMATCH',
      'runs holds one FRF; pooling needs them shaped [run, ..., frequency]',
    );
  const [count, ...shape] = re.shape;
  const width = re.count / count;
  const pooled = collect<Signals>(
    { shape, count: width, single: false },
    parts.map(() => re.length),
    (index, ...out) => {
      const values = parts.map((part) =>
        range(count).map((run) => signalAt(part, run * width + index)),
      );
      for (let k = 0; k < re.length; k++) {
        const all = values[2].map((coherence) => coherence[k]);
        const weights = all.some((weight) => weight >= gate)
          ? all.map((weight) => (weight >= gate ? weight : 0))
          : all;
        const total = sum(weights) || 1;
        for (const [p, part] of values.entries())
          out[p][k] = sum(weights.map((weight, run) => weight * part[run][k])) / total;
      }
    },
  );
  return { frequency: runs.frequency, re: pooled[0], im: pooled[1], coherence: pooled[2] };
}

/**
 * The magnitude of complex values, such as an FRF's.
 *
 * @example
 * magnitudeOf({ re: [3], im: [4] }); // Float64Array [5]
 */
export function magnitudeOf<I extends Input>(values: ComplexOf<I>): Series<I> {
  const [re, im] = complexBatches('values', values) as Batch[];
  return collect<I>(re, [re.length], (index, out) => {
    const [a, b] = [signalAt(re, index), signalAt(im, index)];
    for (let k = 0; k < out.length; k++) out[k] = Math.sqrt(a[k] * a[k] + b[k] * b[k]);
  })[0];
}
