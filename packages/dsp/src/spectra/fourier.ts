import { checkInteger, checkPositive, describeShape, ShmError } from '@shm/core';
import { type Batch, batchOf, checkSameLength } from '../batch.js';
import { collect, type Input, type Series } from '../results.js';
import { type Workspace, workspaceOf } from '../workspace.js';

/** Complex values as two arrays. */
export interface ComplexOf<T> {
  readonly re: T;
  readonly im: T;
}

/** Options of a Fourier transform. */
export interface FourierOptions {
  /** Points in the transform: the input is cut, or padded with zeros. Default: as the input. */
  readonly length?: number;
}

export const binCount = (size: number): number => Math.floor(size / 2) + 1;

/** Splits `count` interleaved complex numbers, times `scale`, into two arrays from their place `at`. */
export function splitComplex(
  values: Float64Array,
  re: Float64Array,
  im: Float64Array,
  scale: number = 1,
  at: number = 0,
  count: number = re.length,
): void {
  for (let k = 0; k < count; k++) {
    re[at + k] = scale * values[2 * k];
    im[at + k] = scale * values[2 * k + 1];
  }
}

export function complexBatches(name: string, x: Input | ComplexOf<Input>): [Batch, Batch?] {
  if (typeof x !== 'object' || x === null || !('re' in x)) return [batchOf(name, x)];
  const [re, im] = [batchOf(`${name}.re`, x.re), batchOf(`${name}.im`, x.im)];
  checkSameLength(`${name}.re and ${name}.im`, re, im);
  if (re.count === im.count) return [re, im];
  throw new ShmError(
    'SHAPE_MISMATCH',
    `${name}.re and ${name}.im are batches shaped ${describeShape(re.shape)} and ${describeShape(im.shape)}`,
  );
}

function interleave(
  parts: readonly (Batch | undefined)[],
  index: number,
  target: Float64Array,
): void {
  target.fill(0);
  for (const [part, batch] of parts.entries()) {
    if (!batch) continue;
    const values = batch.peek(index);
    for (let k = 0, end = Math.min(values.length, target.length / 2); k < end; k++)
      target[2 * k + part] = values[k];
  }
}

function halfSpectrum(batch: Batch, index: number, space: Workspace, size: number): Float64Array {
  const work = space.view(0);
  batch.read(index, work.fill(0, batch.length).subarray(0, Math.min(size, batch.length)));
  space.fft.forward(space.address(0));
  return work;
}

function complexTransform<I extends Input>(
  x: I | ComplexOf<I>,
  options: FourierOptions,
  direction: 'forward' | 'inverse',
): ComplexOf<Series<I>> {
  const parts = complexBatches('x', x);
  const size = checkInteger('length', options.length ?? parts[0].length, 1);
  const [scale, sign] = direction === 'inverse' ? [1 / size, -1] : [1, 1];
  const space = workspaceOf(size, parts[1] ? 'complex' : 'real');
  const [re, im] = collect<I>(parts[0], [size, size], (index, outRe, outIm) => {
    if (parts[1]) {
      interleave(parts, index, space.view(0, 2 * size));
      space.fft[direction](space.address(0));
      return splitComplex(space.view(0), outRe, outIm, scale);
    }
    // A real signal's upper bins mirror its lower ones.
    const half = halfSpectrum(parts[0], index, space, size);
    for (let k = 0; 2 * k <= size; k++) {
      const twin = k === 0 ? 0 : size - k;
      outRe[k] = outRe[twin] = scale * half[2 * k];
      outIm[twin] = -sign * scale * half[2 * k + 1];
      outIm[k] = sign * scale * half[2 * k + 1];
    }
  });
  return { re, im };
}

/**
 * The discrete Fourier transform of real or complex signals of any length, as `numpy.fft.fft`.
 *
 * @throws `NON_FINITE` for NaN or Infinity, and `LIMIT_EXCEEDED` if the FFT needs over 2 GiB.
 * @example
 * fft([1, 1, 1, 1]).re; // Float64Array [4, 0, 0, 0]
 */
export function fft<I extends Input>(
  x: I | ComplexOf<I>,
  options: FourierOptions = {},
): ComplexOf<Series<I>> {
  return complexTransform(x, options, 'forward');
}

/**
 * The inverse of {@link fft}.
 *
 * @throws `NON_FINITE` for NaN or Infinity, and `LIMIT_EXCEEDED` if the FFT needs over 2 GiB.
 * @example
 * ifft(fft([1, 2, 3, 4])).re; // Float64Array [1, 2, 3, 4]
 */
export function ifft<I extends Input>(
  x: I | ComplexOf<I>,
  options: FourierOptions = {},
): ComplexOf<Series<I>> {
  return complexTransform(x, options, 'inverse');
}

/**
 * The `floor(length / 2) + 1` bins of a real signal's transform, as `numpy.fft.rfft`.
 * @throws `NON_FINITE` for NaN or Infinity, and `LIMIT_EXCEEDED` if the FFT needs over 2 GiB.
 * @example
 * rfft([1, 1, 1, 1]).re; // [4, 0, 0]
 */
export function rfft<I extends Input>(x: I, options: FourierOptions = {}): ComplexOf<Series<I>> {
  const batch = batchOf('x', x);
  const size = checkInteger('length', options.length ?? batch.length, 1);
  const space = workspaceOf(size, 'real');
  const [re, im] = collect<I>(batch, [binCount(size), binCount(size)], (index, outRe, outIm) => {
    splitComplex(halfSpectrum(batch, index, space, size), outRe, outIm);
  });
  return { re, im };
}

/**
 * The inverse of {@link rfft}. An odd `length` must be given.
 *
 * @throws `NON_FINITE` for NaN or Infinity, and `LIMIT_EXCEEDED` if the FFT needs over 2 GiB.
 * @example
 * const again = irfft(rfft([1, 2, 3]), { length: 3 });
 */
export function irfft<I extends Input>(
  spectrum: ComplexOf<I>,
  options: FourierOptions = {},
): Series<I> {
  const parts = complexBatches('spectrum', spectrum);
  const size = checkInteger('length', options.length ?? 2 * (parts[0].length - 1), 1);
  const space = workspaceOf(size, 'real');
  return collect<I>(parts[0], [size], (index, out) => {
    const work = space.view(0, 2 * binCount(size));
    interleave(parts, index, work);
    space.fft.inverse(space.address(0));
    for (let i = 0; i < size; i++) out[i] = work[i] / size;
  })[0];
}

/**
 * The frequency in Hz of each bin of {@link rfft}.
 *
 * @example
 * rfftFrequencies(4, 100); // Float64Array [0, 25, 50]
 */
export function rfftFrequencies(length: number, sampleRate: number): Float64Array {
  const frequencies = new Float64Array(binCount(checkInteger('length', length, 1)));
  checkPositive('sampleRate', sampleRate);
  for (let k = 0; k < frequencies.length; k++) frequencies[k] = (k * sampleRate) / length;
  return frequencies;
}
