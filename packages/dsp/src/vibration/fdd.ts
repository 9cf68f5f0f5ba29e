import { argmax, checkNumber, range, sum } from '@shm/core';
import { batchOf } from '../batch.js';
import type { Complex } from '../complex.js';
import { gaussianSmooth } from '../filters/convolution.js';
import { crossing } from '../peaks.js';
import type { Input } from '../results.js';
import { type SegmentOptions, segmentationOf, spectraEstimator } from '../spectra/segments.js';
import type { OverFrequency } from '../spectra/welch.js';
import { isWindowValues } from '../spectra/windows.js';
import { type Mode, normalisedShape } from './mode.js';
import { channelCount, meanOverRepeats, pairIndex, upperPairs } from './outputs.js';
import { type PickOptions, pickBins, resonanceAt } from './resonances.js';

/** The result of {@link fdd}. */
export interface Fdd extends OverFrequency {
  /** The first singular value of the spectral density matrix at each bin. */
  readonly singularValue: Float64Array;
  /** Their damping includes the window's own width, so it is an upper bound. */
  readonly modes: Mode[];
}

/** The largest eigenvalue of the Hermitian matrix at one bin, and its vector, by power iteration. */
function dominant(
  spectra: readonly Float64Array[],
  channels: number,
  bin: number,
): { value: number; vector: Complex[] } {
  let [re, im] = [new Float64Array(channels), new Float64Array(channels)];
  re[argmax(range(channels).map((c) => spectra[pairIndex(c, c)][2 * bin]))] = 1;
  let value = 0;
  for (
    let round = 0, previous = -1;
    round < 500 && Math.abs(value - previous) > 1e-12 * value;
    round++
  ) {
    const [nextRe, nextIm] = [new Float64Array(channels), new Float64Array(channels)];
    let squares = 0;
    for (let i = 0; i < channels; i++) {
      for (let j = 0; j < channels; j++) {
        // The stored products are conj(X_i) X_j; the matrix holds X_i conj(X_j).
        const stored = spectra[pairIndex(i, j)];
        const a = stored[2 * bin];
        const b = i < j ? -stored[2 * bin + 1] : stored[2 * bin + 1];
        nextRe[i] += a * re[j] - b * im[j];
        nextIm[i] += a * im[j] + b * re[j];
      }
      squares += nextRe[i] ** 2 + nextIm[i] ** 2;
    }
    [previous, value] = [value, Math.sqrt(squares)];
    if (value > 0) [re, im] = [nextRe.map((x) => x / value), nextIm.map((x) => x / value)];
  }
  return { value, vector: range(channels).map((c) => [re[c], im[c]]) };
}

/**
 * Frequency-domain decomposition: modes from responses alone, shaped `[..., channel, sample]`.
 * @param options `prominence` is in dB here, by default 10. `segmentLength` defaults to about a sixteenth of the signal.
 * @throws `NON_FINITE` for NaN or Infinity, and `SHAPE_MISMATCH` if a segment is longer than the signal.
 * @example
 * const { modes } = fdd(responses, { segmentLength: 512 });
 */
export function fdd(responses: Input, options: SegmentOptions & PickOptions = {}): Fdd {
  const batch = batchOf('responses', responses);
  const segmentLength =
    options.segmentLength ??
    (isWindowValues(options.window)
      ? undefined
      : Math.min(
          2 ** Math.max(Math.round(Math.log2(batch.length / 16)), 6),
          2 ** 15,
          batch.length,
        ));
  const segmentation = segmentationOf({ ...options, segmentLength }, batch);
  const { frequency } = segmentation;
  const channels = channelCount(batch);
  const spectra = meanOverRepeats(batch, (signals) =>
    spectraEstimator(segmentation, upperPairs(channels))(signals),
  );
  const singularValue = frequency.map((_, bin) => dominant(spectra, channels, bin).value);
  const decibels = gaussianSmooth(
    singularValue.map((value) => 10 * Math.log10(value + Number.MIN_VALUE)),
    { sigma: 0.7 },
  );
  const magnitude = singularValue.map(Math.sqrt);

  const modes = pickBins(frequency, decibels, options, () =>
    checkNumber('prominence', options.prominence ?? 10, 0),
  ).map((near) => {
    // The top of a random spectrum's peak is ragged, and its centroid much steadier.
    const [from, to] = [
      Math.ceil(crossing(decibels, near, -1, decibels[near] - 6) || near - 1),
      Math.floor(crossing(decibels, near, 1, decibels[near] - 6) || near + 1),
    ];
    const weights = singularValue.subarray(from, to + 1);
    const bin = from + argmax(weights);
    return {
      frequency: sum(weights.map((weight, i) => weight * frequency[from + i])) / sum(weights),
      damping: resonanceAt(frequency, magnitude, bin).damping,
      shape: normalisedShape(dominant(spectra, channels, bin).vector),
    };
  });
  return { frequency, singularValue, modes };
}
