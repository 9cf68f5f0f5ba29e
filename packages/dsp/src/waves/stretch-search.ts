import { multiplyTransposed } from '@shm/compute';
import { argmax, createMatrix, dot, type Matrix, range, rowOf, rowsOf } from '@shm/core';
import { convolveInto } from '../filters/convolution.js';
import { type Sampler, samplerOf } from './interpolation.js';

/** The samples that are compared, and the one about which time stretches. */
export interface Span {
  readonly start: number;
  readonly length: number;
  readonly origin: number;
}

/** The best stretch of one signal. */
export interface Estimate {
  readonly dvv: number;
  readonly correlation: number;
  readonly atBound: boolean;
}

/** Neighbouring trial stretches differ by this much phase, in radians, at the end of the span. */
const PHASE_STEP = 0.6;
/** With more trials than this, an FFT finds the neighbourhood first. */
const MOST_TRIALS = 256;
const BANK_SAMPLES = 2 ** 16;

/** Writes `values` less their mean, and returns one over the result's length: 0 for a flat signal. */
function centre(values: Float64Array, out: Float64Array): number {
  // Measured from the first sample, a flat signal gives exact zeros.
  const first = values[0];
  const { length } = values;
  let total = 0;
  for (let i = 0; i < length; i++) total += values[i] - first;
  const level = first + total / length;
  for (let i = 0; i < length; i++) out[i] = values[i] - level;
  return 1 / (Math.sqrt(dot(out, out)) || Infinity);
}

/** The correlation of each current signal (row) with the reference under each of `stretches` (column). */
export function correlateStretches(
  reference: Sampler,
  currents: readonly Float64Array[],
  span: Span,
  stretches: ArrayLike<number>,
): Matrix {
  const { start, length, origin } = span;
  const rows = createMatrix(currents.length, length);
  const gains = currents.map((current, r) =>
    centre(current.subarray(start, start + length), rowOf(rows, r)),
  );
  const result = createMatrix(rows.rows, stretches.length);
  const bank = createMatrix(Math.min(Math.ceil(BANK_SAMPLES / length), stretches.length), length);
  for (let first = 0; first < stretches.length; first += bank.rows) {
    const count = Math.min(bank.rows, stretches.length - first);
    const scales = range(count).map((i) => {
      const [step, row] = [1 / (1 + stretches[first + i]), rowOf(bank, i)];
      reference(origin + (start - origin) * step, step, row);
      return centre(row, row);
    });
    const { data } = multiplyTransposed(rows, { ...bank, rows: count });
    for (let r = 0; r < rows.rows; r++) {
      for (let i = 0; i < count; i++)
        result.data[r * result.columns + first + i] = data[r * count + i] * gains[r] * scales[i];
    }
  }
  return result;
}

/** The root-mean-square rate, in radians, at which a stretch turns the signal's phase. */
function sensitivity(signal: Float64Array, span: Span): number {
  const x = signal.slice(span.start, span.start + span.length);
  const gain = centre(x, x);
  let total = 0;
  for (let i = 1; i < x.length; i++)
    total += ((x[i] - x[i - 1]) * (span.start + i - span.origin)) ** 2;
  return gain * Math.sqrt(total);
}

/** On a logarithmic time axis a stretch is a delay, which one cross-correlation finds roughly. */
function roughStretch(
  reference: Sampler,
  current: Float64Array,
  span: Span,
  limit: number,
): number {
  const end = span.start + span.length - 1 - span.origin;
  const begin = Math.max(span.start - span.origin, end / 50);
  const step = 0.5 / end;
  const reach = Math.ceil(-Math.log(1 - limit) / step);
  const onLogAxis = (sampler: Sampler, margin: number): Float64Array => {
    const value = new Float64Array(1);
    const values = new Float64Array(Math.floor(Math.log(end / begin) / step) + 1 + 2 * margin).map(
      (_, i) => {
        const time = begin * Math.exp((i - margin) * step);
        sampler(span.origin + time, 0, value);
        return value[0];
      },
    );
    centre(values, values);
    return values.map((x, i) => x * Math.exp((i * step) / 2));
  };
  const [wide, narrow] = [onLogAxis(reference, reach), onLogAxis(samplerOf(current), 0)];
  const correlation = new Float64Array(2 * reach + 1);
  convolveInto(wide, narrow.reverse(), narrow.length - 1, correlation);
  return Math.min(Math.max(Math.expm1((reach - argmax(correlation)) * step), -limit), limit);
}

/** The maximum near `best` of the polynomial through seven evenly spaced values. */
function refine(values: Float64Array, best: number): { position: number; value: number } {
  const middle = Math.min(Math.max(best, 3), values.length - 4);
  const c0 = values[middle];
  const [d1, d2, d3] = [1, 2, 3].map((k) => values[middle + k] - values[middle - k]);
  const [s1, s2, s3] = [1, 2, 3].map((k) => values[middle + k] + values[middle - k] - 2 * c0);
  const [c1, c2, c3, c4, c5, c6] = [
    (45 * d1 - 9 * d2 + d3) / 60,
    (270 * s1 - 27 * s2 + 2 * s3) / 360,
    (-13 * d1 + 8 * d2 - d3) / 48,
    (-39 * s1 + 12 * s2 - s3) / 144,
    (5 * d1 - 4 * d2 + d3) / 240,
    (15 * s1 - 6 * s2 + s3) / 720,
  ];
  let t = Math.max(best - 1, 0) - middle;
  for (let high = Math.min(best + 1, values.length - 1) - middle, round = 0; round < 40; round++) {
    const x = (t + high) / 2;
    if (c1 + x * (2 * c2 + x * (3 * c3 + x * (4 * c4 + x * (5 * c5 + x * 6 * c6)))) > 0) t = x;
    else high = x;
  }
  return {
    position: middle + t,
    value: c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * (c5 + t * c6))))),
  };
}

function search(
  reference: Sampler,
  currents: readonly Float64Array[],
  span: Span,
  [from, to]: readonly number[],
  step: number,
  limit: number,
): Estimate[] {
  // An even count puts "no change" on the grid.
  const intervals = 2 * Math.max(Math.ceil((to - from) / step / 2), 8);
  const stretchAt = (position: number): number => from + ((to - from) * position) / intervals;
  return rowsOf(
    correlateStretches(reference, currents, span, range(intervals + 1).map(stretchAt)),
  ).map((curve) => {
    if (curve.every((value) => value === 0))
      return { dvv: Number.NaN, correlation: 0, atBound: false };
    // Peaks a cycle apart can be closer in height than the grid can tell, so each is refined.
    const top = curve[argmax(curve)];
    const peaks = range(curve.length)
      .filter(
        (i) => curve[i] >= top - 0.1 && !(curve[i - 1] > curve[i]) && !(curve[i + 1] > curve[i]),
      )
      .map((i) => refine(curve, i));
    const { position, value } = peaks[argmax(peaks.map((peak) => peak.value))];
    return {
      dvv: -stretchAt(position),
      correlation: Math.min(value, 1),
      atBound: Math.abs(stretchAt(position)) > limit * (1 - 1e-6),
    };
  });
}

/** A reference, prepared for many searches. */
export interface Reference {
  readonly signal: Float64Array;
  readonly sampler: Sampler;
}

export const referenceOf = (signal: Float64Array): Reference => ({
  signal,
  sampler: samplerOf(signal),
});

/** The stretch within `±limit` that best matches the reference to each current signal. */
export function bestStretches(
  { signal, sampler }: Reference,
  currents: readonly Float64Array[],
  span: Span,
  limit: number,
): Estimate[] {
  const step = PHASE_STEP / (2 * sensitivity(signal, span) || 1);
  if ((2 * limit) / step <= MOST_TRIALS * Math.sqrt(currents.length))
    return search(sampler, currents, span, [-limit, limit], step, limit);
  return currents.flatMap((current) => {
    const rough = roughStretch(sampler, current, span, limit);
    return search(
      sampler,
      [current],
      span,
      [Math.max(rough - 8 * step, -limit), Math.min(rough + 8 * step, limit)],
      step,
      limit,
    );
  });
}
