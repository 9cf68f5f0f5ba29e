import { checkInteger, flatten, type NumericArray, range, sizeOf, sum } from '@shm/core';
import { hilbert, irfft, rfft, waveletDecompose, waveletReconstruct } from '@shm/dsp';
import * as tf from '@tensorflow/tfjs-core';
import ndarray from 'ndarray';

/** Maps rows of signals to rows, given as parts that stand side by side. */
type RowMap = (rows: NumericArray) => NumericArray[];

/** Runs `map` along the last axis, outside tfjs: when the compiled step runs, or else at once. */
function onHost(name: string, x: tf.Tensor, width: number, map: RowMap): tf.Tensor {
  const [leading, length] = [x.shape.slice(0, -1), x.shape[x.rank - 1]];
  const [count, shape] = [sizeOf(leading), [...leading, width]];
  const run = (input: Float32Array): Float32Array => {
    const result = new Float32Array(count * width);
    // A diverging fit must reach the training loop's own check.
    if (!Number.isFinite(sum(input))) return result.fill(Number.NaN);
    let column = 0;
    for (const part of map(ndarray(input, [count, length]))) {
      const [values, size] = [flatten(part), part.shape[1]];
      for (const row of range(count))
        result.set(values.subarray(row * size, (row + 1) * size), row * width + column);
      column += size;
    }
    return result;
  };
  if (!tf.getKernel('Host', tf.getBackend())) return tf.tensor(run(x.dataSync<'float32'>()), shape);
  return tf
    .engine()
    .runKernel('Host', { x }, { name, shape, run } as unknown as tf.NamedAttrMap) as tf.Tensor;
}

/** A linear map to parts of the given lengths. Its gradient is its adjoint. */
function linearMap(
  name: string,
  x: tf.Tensor,
  lengths: number[],
  forward: RowMap,
  adjoint: (parts: NumericArray[]) => NumericArray,
): tf.Tensor[] {
  const length = x.shape[x.rank - 1];
  const backward: RowMap = (rows) => [
    adjoint(lengths.map((size, i) => rows.lo(0, sum(lengths.slice(0, i))).hi(rows.shape[0], size))),
  ];
  const joined = tf.customGrad(() => ({
    value: onHost(name, x, sum(lengths), forward),
    gradFunc: (dy: tf.Tensor) => onHost(`${name} adjoint`, dy, length, backward),
  }))(x);
  return lengths.length > 1 ? tf.split(joined, lengths, x.rank - 1) : [joined];
}

/** The floor keeps the gradient finite at zero. */
const modulus = (re: tf.Tensor, im: tf.Tensor): tf.Tensor =>
  tf.sqrt(tf.add(tf.add(tf.square(re), tf.square(im)), 1e-20));

/** The magnitude of the real FFT along the last axis, with a gradient. */
export function magnitudeSpectrum(x: tf.Tensor): tf.Tensor {
  const length = x.shape[x.rank - 1];
  const bins = Math.floor(length / 2) + 1;
  const [re, im] = linearMap(
    'spectrum',
    x,
    [bins, bins],
    (rows) => Object.values(rfft(rows)),
    (parts) => {
      // The inverse transform counts every bin twice but those at 0 Hz and Nyquist.
      const [real, imaginary] = parts.map((part) => {
        const values = flatten(part);
        for (let at = 0; at < values.length; at += bins) {
          for (let k = 0; k < bins; k++)
            values[at + k] *= k === 0 || 2 * k === length ? length : length / 2;
        }
        return ndarray(values, part.shape);
      });
      return irfft({ re: real, im: imaginary }, { length });
    },
  );
  return modulus(re, im);
}

/** The magnitude of the analytic signal along the last axis, with a gradient. */
export function hilbertEnvelope(x: tf.Tensor): tf.Tensor {
  const [quadrature] = linearMap(
    'hilbert',
    x,
    [x.shape[x.rank - 1]],
    (rows) => [hilbert(rows).im],
    ([rows]) => {
      const { im } = hilbert(rows);
      for (let i = 0; i < im.data.length; i++) im.data[i] = -im.data[i];
      return im;
    },
  );
  return modulus(x, quadrature);
}

/** The Daubechies-4 transform along the last axis, padded with zeros, with a gradient: the approximation, then the details from coarse to fine. */
export function waveletCoefficients(x: tf.Tensor, levels: number): tf.Tensor[] {
  const length = x.shape[x.rank - 1];
  const options = { levels: checkInteger('levels', levels, 1, 64), mode: 'zero' } as const;
  const lengths = waveletDecompose(new Float64Array(length), options).map((level) => level.length);
  // With zero padding the transform is orthogonal, so its adjoint is its inverse.
  return linearMap(
    `wavelet ${levels}`,
    x,
    lengths,
    (rows) => waveletDecompose(rows, options),
    (parts) => waveletReconstruct(parts, { length }),
  );
}
