import { batchOf, checkSameLength, pairUp } from '../batch.js';
import { collect, type Input, type Series } from '../results.js';
import { type ComplexOf, splitComplex } from './fourier.js';
import { type Scaling, type SegmentOptions, segmentationOf, spectraEstimator } from './segments.js';

/** Options of {@link welch} and {@link crossSpectrum}. */
export interface WelchOptions extends SegmentOptions {
  /** Default `'density'`. */
  readonly scaling?: Scaling;
}

/** The frequency in Hz of each bin of a result. */
export interface OverFrequency {
  readonly frequency: Float64Array;
}

/**
 * One-sided power spectral density, as `scipy.signal.welch`.
 *
 * @throws `NON_FINITE` for NaN or Infinity, and `SHAPE_MISMATCH` if a segment is longer than the signal.
 * @example
 * const { frequency, power } = welch(signal, { sampleRate: 1000, segmentLength: 200 });
 * frequency[argmax(power)]; // 50
 */
export function welch<I extends Input>(
  x: I,
  options: WelchOptions = {},
): OverFrequency & { readonly power: Series<I> } {
  const batch = batchOf('x', x);
  const segmentation = segmentationOf(options, batch);
  const estimate = spectraEstimator(segmentation, [[0, 0]], options.scaling);
  const [power] = collect<I>(batch, [segmentation.bins], (index, out) => {
    const [values] = estimate([batch.peek(index)]);
    for (let k = 0; k < out.length; k++) out[k] = values[2 * k];
  });
  return { frequency: segmentation.frequency, power };
}

/** The spectra of a pair, interleaved: `xy`, then `xx` and `yy` where asked for. */
export const PAIR_SPECTRA: readonly (readonly number[])[] = [
  [0, 1],
  [0, 0],
  [1, 1],
];

/** Maps the first `spectra` of {@link PAIR_SPECTRA} of each pair of signals to `results` runs. */
export function mapPairSpectra<I extends Input>(
  inputs: Readonly<Record<string, Input>>,
  options: WelchOptions,
  counts: { readonly spectra: number; readonly results: number },
  write: (spectra: Float64Array[], out: Float64Array[]) => void,
): OverFrequency & { readonly results: Series<I>[] } {
  const [a, b] = Object.entries(inputs).map(([name, input]) => batchOf(name, input));
  checkSameLength(Object.keys(inputs).join(' and '), a, b);
  const pairs = pairUp(a, b);
  const segmentation = segmentationOf(options, a, b);
  const estimate = spectraEstimator(
    segmentation,
    PAIR_SPECTRA.slice(0, counts.spectra),
    options.scaling,
  );
  const results = collect<I>(
    pairs,
    new Array(counts.results).fill(segmentation.bins),
    (index, ...out) => {
      const [i, j] = pairs.indices(index);
      write(estimate([a.peek(i), b.peek(j)]), out);
    },
  );
  return { frequency: segmentation.frequency, results };
}

/**
 * One-sided cross-spectral density `conj(X) Y`, as `scipy.signal.csd`. Batches broadcast.
 *
 * @throws `NON_FINITE` for NaN or Infinity; `SHAPE_MISMATCH` for unequal lengths, or a segment longer than the signals.
 * @example
 * const { frequency, re, im } = crossSpectrum(force, response, { sampleRate: 1000 });
 */
export function crossSpectrum<X extends Input, Y extends Input>(
  x: X,
  y: Y,
  options: WelchOptions = {},
): OverFrequency & ComplexOf<Series<X | Y>> {
  const { frequency, results } = mapPairSpectra<X | Y>(
    { x, y },
    options,
    { spectra: 1, results: 2 },
    ([xy], [re, im]) => splitComplex(xy, re, im),
  );
  return { frequency, re: results[0], im: results[1] };
}

/** A bin in which either signal has no power gets 0. */
export function writeCoherence([xy, xx, yy]: readonly Float64Array[], out: Float64Array): void {
  for (let k = 0; k < out.length; k++)
    out[k] = (xy[2 * k] ** 2 + xy[2 * k + 1] ** 2) / xx[2 * k] / yy[2 * k] || 0;
}

/**
 * Magnitude-squared coherence, as `scipy.signal.coherence`. Batches broadcast.
 *
 * @throws `NON_FINITE` for NaN or Infinity; `SHAPE_MISMATCH` for unequal lengths, or a segment longer than the signals.
 * @example
 * const { frequency, coherence: share } = coherence(force, response, { sampleRate: 1000 });
 */
export function coherence<X extends Input, Y extends Input>(
  x: X,
  y: Y,
  options: SegmentOptions = {},
): OverFrequency & { readonly coherence: Series<X | Y> } {
  const { frequency, results } = mapPairSpectra<X | Y>(
    { x, y },
    options,
    { spectra: 3, results: 1 },
    (spectra, [out]) => writeCoherence(spectra, out),
  );
  return { frequency, coherence: results[0] };
}
