import { checkInteger, checkPositive, firstNonFinite, invalidArgument } from '@shm/core';
import { batchOf, checkFits, type Signal, signalAt } from '../batch.js';
import { type Complex, polar, polynomialAt, times } from '../complex.js';
import { extend } from '../extend.js';
import { collect, type Input, mapSignals, type Series } from '../results.js';
import type { ComplexOf } from '../spectra/fourier.js';
import { convolveInto } from './convolution.js';
import { type Sections, sectionGain } from './design.js';

/** FIR taps, or second-order sections. */
export type Filter = Signal | Sections;

/** Taps, or sections scaled so that `a0` is 1. */
function checkFilter(design: Filter): Float64Array | Sections {
  if (typeof design?.[0] !== 'object') return signalAt(batchOf('filter', design as Signal), 0);
  return (design as Sections).map((section, i) => {
    const scaled = Array.from(section, (value) => value / section[3]);
    if (scaled.length === 6 && firstNonFinite(scaled) < 0) return scaled;
    throw invalidArgument(
      `filter[${i}]`,
      section,
      'six finite numbers [b0, b1, b2, a0, a1, a2], with a0 not 0',
    );
  });
}

/** Filters in place, as if the input had stood at `level` for ever. */
function runSections(sections: Sections, x: Float64Array, level: number): void {
  let input = level;
  const settle = ([b0, b1, b2, , a1, a2]: Sections[number]): number[] => {
    const output = input === 0 ? 0 : (input * (b0 + b1 + b2)) / (1 + a1 + a2);
    const second = b2 * input - a2 * output;
    const first = b1 * input - a1 * output + second;
    input = output;
    return [b0, b1, b2, a1, a2, first, second];
  };
  for (let s = 0; s < sections.length; s += 2)
    runPair(
      Float64Array.from([...settle(sections[s]), ...settle(sections[s + 1] ?? [1, 0, 0, 1, 0, 0])]),
      x,
    );
}

/** Each sample of a section waits for the last, so a second section runs in the same time. */
function runPair(pair: Float64Array, x: Float64Array): void {
  let [b0, b1, b2, a1, a2, first, second, d0, d1, d2, c1, c2, third, fourth] = pair;
  for (let i = 0; i < x.length; i++) {
    const value = x[i];
    const y = b0 * value + first;
    first = b1 * value + second - a1 * y;
    second = b2 * value - a2 * y;
    const z = d0 * y + third;
    third = d1 * y + fourth - c1 * z;
    fourth = d2 * y - c2 * z;
    x[i] = z;
  }
}

/** Filters forwards from rest, as `scipy.signal.lfilter` and `sosfilt`. */
export function applyFilter<I extends Input>(x: I, filter: Filter): Series<I> {
  const batch = batchOf('x', x);
  const design = checkFilter(filter);
  return collect<I>(batch, [batch.length], (index, out) => {
    if (design instanceof Float64Array) return convolveInto(batch.peek(index), design, 0, out);
    batch.read(index, out);
    runSections(design, out, 0);
  })[0];
}

function defaultPadding(design: Float64Array | Sections): number {
  if (design instanceof Float64Array) return 3 * design.length;
  const missing = (column: number): number =>
    design.filter((section) => section[column] === 0).length;
  return 3 * (2 * design.length + 1 - Math.min(missing(2), missing(5)));
}

/**
 * Filters forwards and backwards, which leaves no delay, as `scipy.signal.filtfilt` and `sosfiltfilt`.
 * @param options `padLength`: samples of odd reflection at each end. Default: SciPy's, or as many as the signal allows.
 */
export function filtfilt<I extends Input>(
  x: I,
  filter: Filter,
  options: { readonly padLength?: number } = {},
): Series<I> {
  const batch = batchOf('x', x);
  const design = checkFilter(filter);
  const least = design instanceof Float64Array ? design.length - 1 : 0;
  checkFits(`a filter of ${least + 1} taps`, least + 1, batch);
  const padding = checkInteger(
    'padLength',
    options.padLength ?? Math.min(defaultPadding(design), batch.length - 1),
    least,
    batch.length - 1,
  );
  if (design instanceof Float64Array) {
    // Both passes at once. Padding beyond the taps' length changes nothing.
    const both = new Float64Array(2 * least + 1);
    convolveInto(design, design.toReversed(), 0, both);
    return mapSignals<I>(batch, batch.length, (signal, out) =>
      convolveInto(extend(signal, least, 'odd'), both, 2 * least, out),
    );
  }
  return mapSignals<I>(batch, batch.length, (signal, out) => {
    const padded = extend(signal, padding, 'odd');
    for (let pass = 0; pass < 2; pass++) {
      runSections(design, padded, padded[0]);
      padded.reverse();
    }
    out.set(padded.subarray(padding, padding + out.length));
  });
}

/** A filter's complex gain at each of `frequencies`, in Hz. */
export function filterResponse(
  filter: Filter,
  frequencies: Signal,
  options: { readonly sampleRate: number },
): ComplexOf<Float64Array> {
  const design = checkFilter(filter);
  const sampleRate = checkPositive('sampleRate', options?.sampleRate);
  const gains = Array.from(
    frequencies,
    (frequency): Complex =>
      design instanceof Float64Array
        ? polynomialAt(design, polar(1, (-2 * Math.PI * frequency) / sampleRate))
        : design.map((section) => sectionGain(section, frequency / sampleRate)).reduce(times),
  );
  return {
    re: Float64Array.from(gains, ([re]) => re),
    im: Float64Array.from(gains, ([, im]) => im),
  };
}
