import { addCrossSpectrum, centreAndWindow } from '@shm/compute';
import { checkChoice, checkInteger, dot, sum } from '@shm/core';
import { type Batch, checkFits, rateOf } from '../batch.js';
import { removeTrend, type Trend } from '../filters/detrend.js';
import { workspaceOf } from '../workspace.js';
import { binCount, rfftFrequencies } from './fourier.js';
import { getWindow, isWindowValues, type WindowSpec } from './windows.js';

/** How signals are cut into segments. The defaults are SciPy's. */
export interface SegmentOptions {
  /** In Hz. `Records` carry their own. */
  readonly sampleRate?: number;
  /** Default 256, or the whole signal if that is shorter. */
  readonly segmentLength?: number;
  /** In samples. Default: half a segment. */
  readonly overlap?: number;
  /** Default `'hann'`, periodic. */
  readonly window?: WindowSpec;
  /** Removed from each segment. Default `'constant'`. */
  readonly detrend?: Trend | false;
  /** Segments are padded with zeros to this. Default: `segmentLength`. */
  readonly fftLength?: number;
}

/** Checked {@link SegmentOptions}. */
export interface Segmentation {
  readonly sampleRate: number;
  readonly window: Float64Array;
  readonly hop: number;
  readonly size: number;
  readonly bins: number;
  readonly trend: Trend | false;
  readonly frequency: Float64Array;
}

export function segmentationOf(options: SegmentOptions, ...batches: Batch[]): Segmentation {
  const [{ length: samples }] = batches;
  const sampleRate = rateOf(options.sampleRate, ...batches);
  const length = checkInteger(
    'segmentLength',
    options.segmentLength ??
      (isWindowValues(options.window) ? options.window.length : Math.min(256, samples)),
    1,
  );
  checkFits('segmentLength', length, batches[0]);
  const size = checkInteger('fftLength', options.fftLength ?? length, length, 2 ** 27);
  return {
    sampleRate,
    window: getWindow(options.window ?? 'hann', length),
    hop: length - checkInteger('overlap', options.overlap ?? Math.floor(length / 2), 0, length - 1),
    size,
    bins: binCount(size),
    trend: checkChoice<Trend | false>('detrend', options.detrend ?? 'constant', [
      'constant',
      'linear',
      false,
    ]),
    frequency: rfftFrequencies(size, sampleRate),
  };
}

export function segmentCount({ window, hop }: Segmentation, samples: number): number {
  return Math.floor((samples - window.length) / hop) + 1;
}

const [WINDOW, SHARE, FIRST_FREE] = [0, 1, 2];

/** Returns a function that writes a segment's spectrum to one of `count` slots, and gives its address. */
export function segmentTransformer(
  { window, size, trend }: Segmentation,
  count: number,
): (signal: Float64Array, start: number, slot: number) => number {
  const space = workspaceOf(size, 'real');
  for (let slot = 0; slot < count; slot++) space.address(FIRST_FREE + slot);
  const [taper, share] = [
    space.load(WINDOW, window),
    space.load(SHARE, Float64Array.of(trend === 'constant' ? 1 / window.length : 0)),
  ];
  const applyWindow = space.arena.bind(centreAndWindow);
  return (signal, start, slot) => {
    const address = space.load(FIRST_FREE + slot, signal.subarray(start, start + window.length));
    if (trend === 'linear') removeTrend(space.view(FIRST_FREE + slot, window.length), trend);
    applyWindow(address, taper, window.length, share);
    space.fft.forward(address);
    return address;
  };
}

/** For each pair `[i, j]`, the mean of `conj(X_i) X_j` over the segments: interleaved, and not scaled. */
export function meanProducts(
  segmentation: Segmentation,
  signals: readonly Float64Array[],
  pairs: readonly (readonly number[])[],
): Float64Array[] {
  const { size, bins, hop } = segmentation;
  const transform = segmentTransformer(segmentation, signals.length + pairs.length);
  const space = workspaceOf(size, 'real');
  const totals = pairs.map((_, p) =>
    space.load(FIRST_FREE + signals.length + p, new Float64Array(0)),
  );
  const add = space.arena.bind(addCrossSpectrum);
  const count = segmentCount(segmentation, signals[0].length);
  for (let segment = 0; segment < count; segment++) {
    const spectra = signals.map((signal, slot) => transform(signal, segment * hop, slot));
    for (let p = 0; p < pairs.length; p++)
      add(totals[p], spectra[pairs[p][0]], spectra[pairs[p][1]], bins);
  }
  return totals.map((address) => {
    const values = space.arena.doubles(address, 2 * bins).slice();
    for (let i = 0; i < values.length; i++) values[i] /= count;
    return values;
  });
}

/** Power per Hz, or the power of a tone at each bin. */
export type Scaling = 'density' | 'spectrum';

/** One-sided cross-spectra, interleaved. */
export function crossSpectra(
  segmentation: Segmentation,
  signals: readonly Float64Array[],
  pairs: readonly (readonly number[])[],
  scaling: Scaling = 'density',
): Float64Array[] {
  const { window, sampleRate, size } = segmentation;
  const isDensity = checkChoice('scaling', scaling, ['density', 'spectrum']) === 'density';
  const scale = 1 / (isDensity ? sampleRate * dot(window, window) : sum(window) ** 2);
  const spectra = meanProducts(segmentation, signals, pairs);
  // Every bin but 0 Hz and Nyquist stands for its negative twin too.
  for (const values of spectra)
    for (let i = 0; i < values.length; i++)
      values[i] *= i < 2 || i >= size + (size % 2) ? scale : 2 * scale;
  return spectra;
}
