import { fastSize, multiplySpectrum } from '@shm/compute';
import { checkChoice, checkNumber, range, sum } from '@shm/core';
import { batchOf, pairUp } from '../batch.js';
import { extend } from '../extend.js';
import { collect, type Input, mapSignals, type Series } from '../results.js';
import { workspaceOf } from '../workspace.js';

const LONGEST_DIRECT = 12;

/** Writes the full convolution of `a` and `b`, from its sample `first` on, into `out`. */
export function convolveInto(
  a: Float64Array,
  b: Float64Array,
  first: number,
  out: Float64Array,
): void {
  const [x, taps] = a.length >= b.length ? [a, b] : [b, a];
  const overlap = taps.length - 1;
  if (taps.length <= LONGEST_DIRECT) {
    for (let i = 0, t = first; i < out.length; i++, t++) {
      let total = 0;
      for (let k = Math.max(0, t - x.length + 1), last = Math.min(overlap, t); k <= last; k++)
        total += taps[k] * x[t - k];
      out[i] = total;
    }
    return;
  }
  // Overlap-save, in blocks a few times the taps' length.
  const size = Math.min(
    2 ** Math.max(Math.ceil(Math.log2(4 * taps.length)), 10),
    fastSize(out.length + overlap),
  );
  const space = workspaceOf(size, 'real');
  const block = space.address(0);
  const response = space.load(
    1,
    taps.map((tap) => tap / size),
  );
  space.fft.forward(response);
  const work = space.view(0, size);
  for (let done = 0; done < out.length; done += size - overlap) {
    const start = first + done - overlap;
    const part = x.subarray(Math.max(start, 0), Math.max(start + size, 0));
    if (part.length < size) work.fill(0);
    work.set(part, Math.max(-start, 0));
    space.fft.forward(block);
    space.arena.bind(multiplySpectrum)(block, response, size / 2 + 1);
    space.fft.inverse(block);
    out.set(work.subarray(overlap, overlap + out.length - done), done);
  }
}

/** How much of a convolution to keep. `same` is the first input's length, centred. Default `'full'`. */
export interface ConvolutionOptions {
  readonly mode?: 'full' | 'same' | 'valid';
}

function spanOf(
  n: number,
  m: number,
  { mode = 'full' }: ConvolutionOptions,
): { first: number; length: number } {
  return {
    full: { first: 0, length: n + m - 1 },
    same: { first: Math.floor((m - 1) / 2), length: n },
    valid: { first: Math.min(n, m) - 1, length: Math.abs(n - m) + 1 },
  }[checkChoice('mode', mode, ['full', 'same', 'valid'])];
}

function slide<I extends Input>(
  x: Input,
  y: Input,
  options: ConvolutionOptions,
  reversed: boolean,
): { values: Series<I>; firstLag: number; length: number } {
  const [a, b] = [batchOf('x', x), batchOf('y', y)];
  const pairs = pairUp(a, b);
  const { first, length } = spanOf(a.length, b.length, options);
  const [values] = collect<I>(pairs, [length], (index, out) => {
    const [i, j] = pairs.indices(index);
    convolveInto(a.peek(i), reversed ? b.peek(j).toReversed() : b.peek(j), first, out);
  });
  return { values, firstLag: first - b.length + 1, length };
}

/** Convolution, as `scipy.signal.convolve`. Batches broadcast. */
export function convolve<X extends Input, Y extends Input>(
  x: X,
  y: Y,
  options: ConvolutionOptions = {},
): Series<X | Y> {
  return slide<X | Y>(x, y, options, false).values;
}

/** Cross-correlation, as `scipy.signal.correlate`. It peaks at the `lag`, in samples, by which `x` trails `y`. */
export function correlate<X extends Input, Y extends Input>(
  x: X,
  y: Y,
  options: ConvolutionOptions = {},
): { readonly lag: Float64Array; readonly correlation: Series<X | Y> } {
  const { values, firstLag, length } = slide<X | Y>(x, y, options, true);
  return { lag: new Float64Array(length).map((_, i) => firstLag + i), correlation: values };
}

/** Smooths with a Gaussian of `sigma` samples, as `scipy.ndimage.gaussian_filter1d`. */
export function gaussianSmooth<I extends Input>(
  x: I,
  options: { readonly sigma: number },
): Series<I> {
  const batch = batchOf('x', x);
  const sigma = checkNumber('sigma', options?.sigma, 1e-9, 2 ** 22);
  const radius = Math.floor(4 * sigma + 0.5);
  const bell = Float64Array.from(range(2 * radius + 1), (i) =>
    Math.exp(-0.5 * ((i - radius) / sigma) ** 2),
  );
  const area = sum(bell);
  const taps = bell.map((value) => value / area);
  return mapSignals<I>(batch, batch.length, (signal, out) =>
    convolveInto(extend(signal, radius, 'symmetric'), taps, 2 * radius, out),
  );
}
