import { checkLength } from '@shm/core';
import { convolve } from '@shm/dsp';
import { writeCentred } from './spectra.js';

/**
 * The two readings of convolutional domain expansion.
 * - `product`: convolution in time, which multiplies the spectra (Eq. 5-6).
 * - `sliding`: one magnitude spectrum slides over the other (Figures 4-5).
 */
export type ConvolutionForm = 'product' | 'sliding';

function magnitudes(logs: Float32Array, offset: number, bins: number): Float64Array {
  const values = new Float64Array(bins);
  for (let k = 0; k < bins; k++) values[k] = Math.exp(logs[offset + k]);
  return values;
}

/**
 * The hybrid of two `[channel, bin]` spectra as `bandSpectra` gives them, channel by channel.
 * Sliding doubles the length, so every second bin is kept.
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
  const row = new Float64Array(bins);
  for (let offset = 0; offset < a.length; offset += bins) {
    const slid = convolve(magnitudes(a, offset, bins), magnitudes(b, offset, bins));
    for (let k = 0; k < bins; k++) row[k] = Math.log(Math.max(slid[2 * k], 1e-12));
    writeCentred(row, hybrid, offset);
  }
  return hybrid;
}
