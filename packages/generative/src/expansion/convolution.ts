import { Arena, fastSize, multiplySpectrum, planRealFft } from '@shm/compute';
import { checkChoice, checkInteger, checkLength, invalidArgument } from '@shm/core';
import { writeCentred } from './spectra.js';

/**
 * The two readings of convolutional domain expansion.
 * - `product`: convolution in time, which multiplies the spectra (Eq. 5-6).
 * - `sliding`: one magnitude spectrum slides over the other (Figures 4-5).
 */
export type ConvolutionForm = 'product' | 'sliding';

/** Slides one channel's magnitudes over another's, and writes the centred log of every second term. */
type Slider = (a: Float32Array, b: Float32Array, hybrid: Float32Array, offset: number) => void;

/** Training slides millions of short spectra, so the transform is planned once. */
function planSlider(bins: number): Slider {
  const size = fastSize(2 * bins - 1);
  const arena = new Arena('the sliding expansion');
  const fft = planRealFft(arena, size);
  const [first, second] = [0, 1].map(() => arena.allocate(8 * (size + 2)));
  const row = new Float64Array(bins);
  const transform = (logs: Float32Array, offset: number, address: number): void => {
    const values = arena.doubles(address, size + 2).fill(0, bins);
    for (let k = 0; k < bins; k++) values[k] = Math.exp(logs[offset + k]);
    fft.forward(address);
  };
  return (a, b, hybrid, offset) => {
    transform(a, offset, first);
    transform(b, offset, second);
    arena.bind(multiplySpectrum)(first, first, second, size / 2 + 1);
    fft.inverse(first);
    const slid = arena.doubles(first, size);
    for (let k = 0; k < bins; k++) row[k] = Math.log(Math.max(slid[2 * k], 1e-12));
    writeCentred(row, hybrid, offset);
  };
}

let planned: { bins: number; slide: Slider } | undefined;

/**
 * The hybrid of two `[channel, bin]` spectra as `bandSpectra` gives them, channel by channel.
 * Sliding doubles the length, so every second bin is kept.
 * @param hybrid Where to write the result. Default: a new array.
 * @example
 * const [a, b] = [Float32Array.of(1, -1), Float32Array.of(0.5, -0.5)];
 * convolveSpectra(a, b, { form: 'product', bins: 2 }); // [1.5, -1.5]
 */
export function convolveSpectra(
  a: Float32Array,
  b: Float32Array,
  { form, bins }: { readonly form: ConvolutionForm; readonly bins: number },
  hybrid: Float32Array = new Float32Array(a.length),
): Float32Array {
  if (b.length !== a.length) checkLength('b', b, a.length, 'entry of a');
  if (form === 'product') {
    for (let i = 0; i < a.length; i++) hybrid[i] = a[i] + b[i];
    return hybrid;
  }
  checkChoice('form', form, ['product', 'sliding']);
  if (a.length % bins !== 0)
    throw invalidArgument('bins', bins, `a divisor of the spectra's length, ${a.length}`);
  if (planned?.bins !== bins) planned = { bins, slide: planSlider(checkInteger('bins', bins, 1)) };
  for (let offset = 0; offset < a.length; offset += bins) planned.slide(a, b, hybrid, offset);
  return hybrid;
}
