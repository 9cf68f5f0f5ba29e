import {
  argmax,
  checkInteger,
  checkNumber,
  checkPositive,
  describeShape,
  quantile,
  range,
  ShmError,
} from '@shm/core';
import type { NdArray } from 'ndarray';
import { batchOf, checkSameLength, type Signals, signalAt } from '../batch.js';
import { peaksOf } from '../peaks.js';
import { collect, type Input } from '../results.js';
import { segmentationOf, spectraEstimator } from '../spectra/segments.js';
import { PAIR_SPECTRA } from '../spectra/welch.js';
import { type EstimatorOptions, estimatorOf, type Frf } from './frf.js';

/** Options of {@link hammerFrf}. */
export interface HammerOptions extends EstimatorOptions {
  /** In Hz. `Records` carry their own. */
  readonly sampleRate?: number;
  /** Zeroes the force this many samples after its peak, with a short taper. Default: no force window. */
  readonly forceWindow?: number;
  /** The value at the record's end of a decaying window on both signals, such as 0.01. Default 1: none. */
  readonly exponentialWindow?: number;
  /** A second force peak above this share of the first is a double hit. Default 0.1. */
  readonly doubleHitRatio?: number;
  /** The inputs' full scale. Without it, an overload is three equal samples at a signal's peak. */
  readonly range?: { readonly force?: number; readonly response?: number };
  /** Average faulty hits too. Default false. */
  readonly keepFaulty?: boolean;
}

/** What the checks found in one hit. */
export interface HitCheck {
  readonly doubleHit: boolean;
  readonly overload: boolean;
  /** Whether it is in the average. */
  readonly used: boolean;
}

/** An FRF averaged over hits, shaped as the response less its first axis. */
export interface HammerFrf extends Frf<NdArray<Float64Array>> {
  readonly hits: readonly HitCheck[];
  /** The exponential window's decay in 1/s. It adds `addedDecay / (2π f)` to a mode's damping ratio. */
  readonly addedDecay: number;
}

function isOverloaded(signal: Float64Array, fullScale: number | undefined): boolean {
  const top = argmax(signal.map(Math.abs));
  if (fullScale !== undefined) return Math.abs(signal[top]) >= checkPositive('range', fullScale);
  return signal[top] !== 0 && signal[top] === signal[top + 1] && signal[top] === signal[top + 2];
}

/** The force less its resting level, with the blow pointing up. */
function blowOf(force: Float64Array): Float64Array {
  const rest = quantile(force, 0.5);
  const sign = Math.sign(force[argmax(force.map((value) => Math.abs(value - rest)))] - rest);
  return force.map((value) => sign * (value - rest));
}

function isDoubleHit(blow: Float64Array, ratio: number): boolean {
  const top = argmax(blow);
  const least = ratio * blow[top];
  const peaks = peaksOf(blow, { height: least, prominence: least });
  // An anti-aliasing filter rings for a few pulse widths around the blow.
  const ringing = 4 * (peaks.find(({ height }) => height === blow[top])?.width ?? 1);
  return peaks.some(({ index, height }) =>
    height < blow[top]
      ? Math.abs(index - top) > ringing || height > 0.3 * blow[top]
      : Math.abs(index - top) > ringing,
  );
}

/**
 * The frequency response from a hammer test. Hits lie along the first axis: `force` is `[hit, sample]`
 * or one-channel `Records`, and `response` may have channels. Double hits and overloads are left out.
 *
 * @example
 * const { frequency, re, im, hits } = hammerFrf(blow, ringing, { sampleRate: 1000, exponentialWindow: 0.01 });
 */
export function hammerFrf(force: Input, response: Input, options: HammerOptions = {}): HammerFrf {
  const [a, b] = [batchOf('force', force), batchOf('response', response)];
  checkSameLength('force and response', a, b);
  const [count = 1, ...shape] = b.shape;
  if (a.count !== count) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `force needs one signal for each of the response's ${count} hits; got a batch shaped ${describeShape(a.shape)}`,
    );
  }
  const { length } = a;
  const width = b.count / count;
  const ratio = checkNumber('doubleHitRatio', options.doubleHitRatio ?? 0.1, 0.001, 1);
  const decay =
    -Math.log(checkNumber('exponentialWindow', options.exponentialWindow ?? 1, 1e-12, 1)) /
    Math.max(length - 1, 1);
  const window = new Float64Array(length).map((_, i) => Math.exp(-decay * i));
  const segmentation = segmentationOf(
    { sampleRate: options.sampleRate, window, detrend: false },
    a,
    b,
  );
  const estimate = estimatorOf(options);

  const hits = range(count).map((hit): HitCheck => {
    const doubleHit = isDoubleHit(blowOf(signalAt(a, hit)), ratio);
    const overload =
      isOverloaded(signalAt(a, hit), options.range?.force) ||
      range(width).some((c) => isOverloaded(signalAt(b, hit * width + c), options.range?.response));
    return { doubleHit, overload, used: options.keepFaulty || !(doubleHit || overload) };
  });
  const used = range(count).filter((hit) => hits[hit].used);
  if (used.length === 0) {
    const causes = hits.map(
      ({ doubleHit }, hit) => `${hit}: ${doubleHit ? 'double hit' : 'overload'}`,
    );
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `every hit is faulty (${causes.slice(0, 10).join(', ')}); repeat the test, or set keepFaulty`,
    );
  }
  const forces = used.map((hit) => {
    const signal = signalAt(a, hit);
    if (options.forceWindow === undefined) return signal;
    const kept = checkInteger('forceWindow', options.forceWindow, 1);
    const [rest, end] = [quantile(signal, 0.5), argmax(blowOf(signal)) + kept];
    return signal.map(
      (value, i) =>
        (value - rest) *
        Math.cos((Math.PI / 2) * Math.min(Math.max((4 * (i - end)) / kept, 0), 1)) ** 2,
    );
  });

  const [re, im, coherence] = collect<Signals>(
    { shape, count: width, single: false },
    range(3).map(() => segmentation.bins),
    (c, ...out) => {
      const each = used.map((hit, i) =>
        spectraEstimator(segmentation, PAIR_SPECTRA)([forces[i], signalAt(b, hit * width + c)]),
      );
      estimate(
        each.reduce((totals, spectra) =>
          totals.map((total, p) => total.map((value, k) => value + spectra[p][k])),
        ),
        out,
      );
    },
  );
  return {
    frequency: segmentation.frequency,
    re,
    im,
    coherence,
    hits,
    addedDecay: decay * segmentation.sampleRate,
  };
}
