import { dot, mean, range } from '@shm/core';
import { rfft } from '@shm/dsp';
import type { Band } from './match.js';

/** Fades in over the first quarter, where the direct wave swamps the nearest sensor and clips, and out at the end. */
function fade(i: number, length: number): number {
  return (
    Math.min(Math.max((i / length - 0.04) / 0.24, 0), 1) *
    Math.sin((Math.PI / 2) * Math.min((8 * (length - i)) / length, 1)) ** 2
  );
}

const fades = new Map<number, Float64Array>();

/** The lowest bins of a frame, above 0 Hz, as `[bin, channel, real and imaginary]`. */
export function lowSpectra(frame: readonly Float64Array[], bins: number): Float64Array {
  const { length } = frame[0];
  const window = fades.get(length) ?? Float64Array.from(range(length), (i) => fade(i, length));
  fades.set(length, window);
  const spectra = new Float64Array(2 * bins * frame.length);
  const faded = new Float64Array(length);
  for (const [c, signal] of frame.entries()) {
    for (let i = 0; i < length; i++) faded[i] = signal[i] * window[i];
    const { re, im } = rfft(faded);
    for (let bin = 0; bin < bins; bin++) {
      spectra[2 * (bin * frame.length + c)] = re[bin + 1];
      spectra[2 * (bin * frame.length + c) + 1] = im[bin + 1];
    }
  }
  return spectra;
}

/** `spectra` times `weights`, at unit size. */
export function whiten(spectra: Float64Array, weights: Float64Array): Float64Array {
  const white = spectra.map((value, i) => value * weights[i]);
  const size = Math.sqrt(dot(white, white) / white.length) || 1;
  return white.map((value) => value / size);
}

/** Weights that make every bin of every channel equally large, whatever the force of each hit. */
export function whiteningOf(hits: readonly Float64Array[]): Float64Array {
  return range(2).reduce((weights) => {
    const white = hits.map((spectra) => whiten(spectra, weights));
    return weights.map(
      (weight, i) =>
        weight /
        Math.sqrt(
          mean(white.map((spectra) => spectra[i] ** 2 + spectra[i ^ 1] ** 2)) / 2 || Infinity,
        ),
    );
  }, new Float64Array(hits[0].length).fill(1));
}

/** The spectra of the same hit, `gain` times as strong and earlier by `delay` frames. */
export function retimed(
  spectra: Float64Array,
  { channels }: Band,
  delay: number,
  gain: number,
): Float64Array {
  return spectra.map((value, i) => {
    const angle = 2 * Math.PI * delay * (1 + Math.floor(i / (2 * channels)));
    return (
      gain * (value * Math.cos(angle) + (i % 2 === 0 ? -1 : 1) * spectra[i ^ 1] * Math.sin(angle))
    );
  });
}
