import { batchOf } from '../batch.js';
import { collect, type Input, type Series } from '../results.js';
import { workspaceOf } from '../workspace.js';
import type { ComplexOf } from './fourier.js';

/** The Hilbert transform: every frequency turned a quarter back. It lasts until the next FFT. */
function quadrature(signal: Float64Array): Float64Array {
  const { length } = signal;
  const space = workspaceOf(length, 'real');
  const address = space.load(0, signal);
  const work = space.view(0);
  space.fft.forward(address);
  const scale = 1 / length;
  // The inverse ignores the imaginary parts at 0 Hz and Nyquist, which removes both.
  for (let at = 0; at <= length; at += 2) {
    const re = work[at];
    work[at] = scale * work[at + 1];
    work[at + 1] = -scale * re;
  }
  space.fft.inverse(address);
  return work.subarray(0, length);
}

/** The analytic signal, as `scipy.signal.hilbert`. */
export function hilbert<I extends Input>(x: I): ComplexOf<Series<I>> {
  const batch = batchOf('x', x);
  const [re, im] = collect<I>(batch, [batch.length, batch.length], (index, outRe, outIm) => {
    batch.read(index, outRe);
    outIm.set(quadrature(outRe));
  });
  return { re, im };
}

/**
 * The magnitude of the analytic signal.
 * @example
 * const peak = Math.max(...envelope(burst));
 */
export function envelope<I extends Input>(x: I): Series<I> {
  const batch = batchOf('x', x);
  return collect<I>(batch, [batch.length], (index, out) => {
    batch.read(index, out);
    const im = quadrature(out);
    for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(out[i] * out[i] + im[i] * im[i]);
  })[0];
}
