import { Arena, planRealFft } from '@shm/compute';
import { checkInteger, sum } from '@shm/core';
import { hilbert, waveletDecompose, waveletReconstruct } from '@shm/dsp';
import * as tf from '@tensorflow/tfjs-core';
import ndarray, { type NdArray } from 'ndarray';
import { linearMap, type RowMap, rowByRow } from './host.js';

/** The floor keeps the gradient finite at zero. */
const modulus = (re: tf.Tensor, im: tf.Tensor): tf.Tensor =>
  tf.sqrt(tf.add(tf.add(tf.square(re), tf.square(im)), 1e-20));

/** Runs a batch transform of `@shm/dsp`, whose results stand side by side in each row. */
function batched(
  length: number,
  transform: (rows: NdArray<Float32Array>) => NdArray<Float64Array>[],
): RowMap {
  return (rows, result) => {
    // A diverging fit must reach the training loop's own check.
    if (!Number.isFinite(sum(rows))) {
      result.fill(Number.NaN);
      return;
    }
    const parts = transform(ndarray(rows, [rows.length / length, length]));
    for (let row = 0, at = 0; at < result.length; row++) {
      for (const { data, shape } of parts) {
        result.set(data.subarray(row * shape[1], (row + 1) * shape[1]), at);
        at += shape[1];
      }
    }
  };
}

/**
 * The magnitude of the real FFT along the last axis, with a gradient. `n` samples give `floor(n /
 * 2) + 1` bins, unscaled.
 * @example
 * magnitudeSpectrum(tf.tensor([[1, 0, 0, 0]])).arraySync(); // [[1, 1, 1]]
 */
export function magnitudeSpectrum(x: tf.Tensor): tf.Tensor {
  const length = x.shape[x.rank - 1];
  const bins = Math.floor(length / 2) + 1;
  const arena = new Arena('a spectrum');
  const fft = planRealFft(arena, length);
  const address = arena.allocate(8 * (length + 2));
  const work = arena.doubles(address, length + 2);
  const forward = rowByRow(length, 2 * bins, (signal, spectrum) => {
    work.set(signal);
    fft.forward(address);
    for (let k = 0; k < bins; k++) {
      spectrum[k] = work[2 * k];
      spectrum[bins + k] = work[2 * k + 1];
    }
  });
  const adjoint = rowByRow(2 * bins, length, (spectrum, signal) => {
    for (let k = 0; k < bins; k++) {
      // The inverse transform counts every bin twice but those at 0 Hz and Nyquist.
      const share = k === 0 || 2 * k === length ? 1 : 0.5;
      work[2 * k] = share * spectrum[k];
      work[2 * k + 1] = share * spectrum[bins + k];
    }
    fft.inverse(address);
    signal.set(work.subarray(0, length));
  });
  const [re, im] = linearMap('spectrum', x, [bins, bins], forward, adjoint);
  return modulus(re, im);
}

/**
 * The magnitude of the analytic signal along the last axis, with a gradient.
 * @example
 * hilbertEnvelope(tf.tensor([[2, 0, -2, 0]])).arraySync(); // [[2, 2, 2, 2]]
 */
export function hilbertEnvelope(x: tf.Tensor): tf.Tensor {
  const length = x.shape[x.rank - 1];
  const forward = batched(length, (rows) => [hilbert(rows).im]);
  const [quadrature] = linearMap('hilbert', x, [length], forward, (rows, result) => {
    forward(rows, result);
    for (let i = 0; i < result.length; i++) result[i] = -result[i];
  });
  return modulus(x, quadrature);
}

/**
 * The Daubechies-4 transform along the last axis, padded with zeros, with a gradient: the
 * approximation, then the details from coarse to fine.
 * @example
 * const [approximation, coarse, fine] = waveletCoefficients(tf.tensor([Array.from(signal)]), 2);
 */
export function waveletCoefficients(x: tf.Tensor, levels: number): tf.Tensor[] {
  const length = x.shape[x.rank - 1];
  const options = { levels: checkInteger('levels', levels, 1, 64), mode: 'zero' } as const;
  const lengths = waveletDecompose(new Float64Array(length), options).map((level) => level.length);
  // With zero padding the transform is orthogonal, so its adjoint is its inverse.
  const adjoint = batched(sum(lengths), (rows) => [
    waveletReconstruct(
      lengths.map((size, i) => rows.lo(0, sum(lengths.slice(0, i))).hi(rows.shape[0], size)),
      { length },
    ),
  ]);
  return linearMap(
    `wavelet ${levels}`,
    x,
    lengths,
    batched(length, (rows) => waveletDecompose(rows, options)),
    adjoint,
  );
}
