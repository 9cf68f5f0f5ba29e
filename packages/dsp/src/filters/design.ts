import { checkChoice, checkInteger, checkPositive, invalidArgument, range, sum } from '@shm/core';
import {
  type Complex,
  magnitude,
  minus,
  over,
  plus,
  polar,
  polynomialAt,
  squareRoot,
  times,
} from '../complex.js';
import { getWindow, type WindowSpec } from '../spectra/windows.js';

/** Second-order sections, as SciPy lays them out: a row of `[b0, b1, b2, a0, a1, a2]` for each. */
export type Sections = readonly (readonly number[])[];

/** What a filter lets through. */
export interface BandOptions {
  /** In Hz: one edge, or two for a band. */
  readonly cutoff: number | readonly [number, number];
  readonly sampleRate: number;
  /** Default `'lowpass'` for one edge, and `'bandpass'` for two. */
  readonly type?: 'lowpass' | 'highpass' | 'bandpass' | 'bandstop';
}

/** The edges in cycles per sample. */
function bandOf({ cutoff, sampleRate, type }: BandOptions): {
  edges: number[];
  type: NonNullable<BandOptions['type']>;
} {
  const nyquist = checkPositive('sampleRate', sampleRate) / 2;
  const edges = [cutoff].flat();
  if (edges.length > 2 || ![...edges, nyquist].every((edge, i) => edge > (edges[i - 1] ?? 0))) {
    throw invalidArgument(
      'cutoff',
      edges.join(' to '),
      `one frequency, or two rising ones, between 0 and ${nyquist} Hz`,
    );
  }
  const types =
    edges.length === 1 ? (['lowpass', 'highpass'] as const) : (['bandpass', 'bandstop'] as const);
  return {
    edges: edges.map((edge) => edge / sampleRate),
    type: checkChoice(`type (for ${edges.length} cutoff)`, type ?? types[0], types),
  };
}

/**
 * The taps of a windowed linear-phase filter, as `scipy.signal.firwin`. The window defaults to Hamming.
 * @throws `INVALID_ARGUMENT` for a cutoff that is not between 0 and the Nyquist frequency.
 * @example
 * const taps = firwin({ taps: 801, cutoff: [0.5, 380], sampleRate: 1666 });
 */
export function firwin(
  options: BandOptions & { readonly taps: number; readonly window?: WindowSpec },
): Float64Array {
  const { edges, type } = bandOf(options);
  const count = checkInteger('taps', options.taps, 1, 2 ** 26);
  const [passesZero, passesNyquist] = [
    type === 'lowpass' || type === 'bandstop',
    type === 'highpass' || type === 'bandstop',
  ];
  if (passesNyquist && count % 2 === 0)
    throw invalidArgument('taps', count, `odd for a ${type} filter`);
  const bounds = [...(passesZero ? [0] : []), ...edges, ...(passesNyquist ? [0.5] : [])];
  const ideal = (edge: number, t: number): number =>
    t === 0 ? 2 * edge : Math.sin(2 * Math.PI * edge * t) / (Math.PI * t);
  const middle = (count - 1) / 2;
  const taps = getWindow(options.window ?? 'hamming', count, { symmetric: true }).map(
    (weight, i) =>
      weight * sum(bounds.map((edge, b) => (b % 2 ? 1 : -1) * ideal(edge, i - middle))),
  );
  const centre = passesZero ? 0 : passesNyquist ? 0.5 : (edges[0] + edges[1]) / 2;
  const gain = sum(taps.map((tap, i) => tap * Math.cos(2 * Math.PI * centre * (i - middle))));
  return taps.map((tap) => tap / gain);
}

/** The gain of taps, or of sections, at a frequency in cycles per sample. */
export function gainOf(design: Float64Array | Sections): (frequency: number) => Complex {
  const fractions =
    design instanceof Float64Array
      ? [[design, [1]]]
      : design.map((section) => [section.slice(0, 3), section.slice(3)]);
  return (frequency) => {
    const delay = polar(1, -2 * Math.PI * frequency);
    let gain: Complex = [1, 0];
    for (const fraction of fractions)
      gain = times(gain, over(polynomialAt(fraction[0], delay), polynomialAt(fraction[1], delay)));
    return gain;
  };
}

/**
 * A Butterworth filter as second-order sections, which stay accurate at any order and bandwidth. Its
 * response is that of `scipy.signal.butter`; a band doubles the order.
 *
 * @throws `INVALID_ARGUMENT` for a cutoff that is not between 0 and the Nyquist frequency.
 * @example
 * const hum = filtfilt(signal, butterworth({ order: 4, cutoff: [45, 55], sampleRate: 1000 }));
 */
export function butterworth(options: BandOptions & { readonly order: number }): number[][] {
  const { edges, type } = bandOf(options);
  const order = checkInteger('order', options.order, 1, 64);
  const [low, high] = edges.map((edge) => Math.tan(Math.PI * edge));
  const centre = Math.atan(Math.sqrt(low * high)) / Math.PI;
  const conjugate = ([re, im]: Complex): Complex => [re, -im];

  // The analogue poles of each section, from the prototype's poles in the upper half plane.
  const groups = range(Math.ceil(order / 2)).flatMap((k): Complex[][] => {
    const isReal = 2 * k + 1 === order;
    const pole: Complex = isReal
      ? [-1, 0]
      : polar(1, Math.PI / 2 + (Math.PI * (2 * k + 1)) / (2 * order));
    const scaled = times(pole, [edges.length === 1 ? low : (high - low) / 2, 0]);
    if (edges.length === 1) return [isReal ? [scaled] : [scaled, conjugate(scaled)]];
    const spread = squareRoot(minus(times(scaled, scaled), [low * high, 0]));
    const pair = [plus(scaled, spread), minus(scaled, spread)];
    return isReal ? [pair] : pair.map((s) => [s, conjugate(s)]);
  });

  // The least resonant sections come first, and each has unit gain in the pass band.
  return groups.reverse().map((poles) => {
    const [p, q = [0, 0] as Complex] = poles.map((s) => over(plus([1, 0], s), minus([1, 0], s)));
    const sign = type === 'lowpass' ? 1 : -1;
    const zeros =
      type === 'bandpass'
        ? [1, 0, -1]
        : type === 'bandstop'
          ? [1, -2 * Math.cos(2 * Math.PI * centre), 1]
          : poles.length === 1
            ? [1, sign, 0]
            : [1, 2 * sign, 1];
    const section = [...zeros, 1, -plus(p, q)[0], times(p, q)[0]];
    const gain = magnitude(
      gainOf([section])(type === 'bandpass' ? centre : type === 'highpass' ? 0.5 : 0),
    );
    return section.map((value, i) => (i < 3 ? value / gain : value));
  });
}
