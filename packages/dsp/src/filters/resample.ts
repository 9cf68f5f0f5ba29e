import { checkInteger } from '@shm/core';
import { batchOf } from '../batch.js';
import { type Input, mapSignals, type Series } from '../results.js';
import { binCount } from '../spectra/fourier.js';
import type { WindowSpec } from '../spectra/windows.js';
import { workspaceOf } from '../workspace.js';
import { convolveInto } from './convolution.js';
import { firwin } from './design.js';

/** Resamples to `length` samples by FFT, as `scipy.signal.resample`. It takes the signal to be periodic. */
export function resample<I extends Input>(x: I, options: { readonly length: number }): Series<I> {
  const batch = batchOf('x', x);
  const length = checkInteger('length', options?.length, 1);
  const shared = Math.min(length, batch.length);
  const [from, to] = [workspaceOf(batch.length, 'real'), workspaceOf(length, 'real')];
  return mapSignals<I>(batch, length, (signal, out) => {
    from.fft.forward(from.load(0, signal));
    const spectrum = from.view(0, 2 * binCount(shared));
    // The shorter signal's Nyquist bin is two bins of the longer one.
    if (shared % 2 === 0 && length !== batch.length)
      spectrum[shared] *= length < batch.length ? 2 : 0.5;
    to.fft.inverse(to.load(0, spectrum));
    const work = to.view(0);
    for (let i = 0; i < length; i++) out[i] = work[i] / batch.length;
  });
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Options of {@link resamplePoly}. */
export interface RatioOptions {
  readonly up: number;
  readonly down: number;
  /** Of the anti-aliasing filter. Default `['kaiser', 5]`. */
  readonly window?: WindowSpec;
}

/** Changes the rate by `up / down` with a zero-phase FIR filter, as `scipy.signal.resample_poly`. */
export function resamplePoly<I extends Input>(x: I, options: RatioOptions): Series<I> {
  const batch = batchOf('x', x);
  const common = gcd(
    checkInteger('up', options?.up, 1, 1e6),
    checkInteger('down', options.down, 1, 1e6),
  );
  const [up, down] = [options.up / common, options.down / common];
  if (up === down) return mapSignals<I>(batch, batch.length, (signal, out) => out.set(signal));
  const half = 10 * Math.max(up, down);
  const taps = firwin({
    taps: 2 * half + 1,
    cutoff: 1,
    sampleRate: 2 * Math.max(up, down),
    window: options.window ?? ['kaiser', 5],
  });
  // Filtering every stuffed zero by FFT beats skipping them, until both factors are large.
  const stuffed =
    Math.min(up, down) <= 6 && up <= 32 ? new Float64Array(batch.length * up) : undefined;
  return mapSignals<I>(batch, Math.ceil((batch.length * up) / down), (signal, out) => {
    if (stuffed) {
      for (let i = 0; i < signal.length; i++) stuffed[i * up] = up * signal[i];
      const filtered = down === 1 ? out : new Float64Array(stuffed.length);
      convolveInto(stuffed, taps, half, filtered);
      if (down > 1) for (let i = 0; i < out.length; i++) out[i] = filtered[i * down];
      return;
    }
    for (let i = 0; i < out.length; i++) {
      const centre = i * down + half;
      const last = Math.min(Math.floor(centre / up), signal.length - 1) | 0;
      let total = 0;
      for (let j = last, k = (centre - last * up) | 0; j >= 0 && k < taps.length; j--, k += up)
        total += taps[k] * signal[j];
      out[i] = up * total;
    }
  });
}

/** Keeps every `factor`th sample after a zero-phase low-pass, as `scipy.signal.decimate` with `ftype='fir'`. */
export function decimate<I extends Input>(x: I, options: { readonly factor: number }): Series<I> {
  return resamplePoly(x, {
    up: 1,
    down: checkInteger('factor', options?.factor, 1, 1e6),
    window: 'hamming',
  });
}
