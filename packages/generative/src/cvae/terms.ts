import { checkInteger } from '@shm/core';
import { cosineSimilarity, hilbertEnvelope, magnitudeSpectrum, waveletCoefficients } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

/** What a loss term of the Conv-CVAE sees. Signals are normalised, and `[row, channel, sample]`. */
export interface Reconstruction {
  readonly input: tf.Tensor;
  readonly output: tf.Tensor;
  /** Of the posterior, `[row, latent]`. */
  readonly mean: tf.Tensor;
  readonly logVariance: tf.Tensor;
  /** A scalar, counted from 1. */
  readonly epoch: tf.Tensor;
}

/** One weighted term of Eq. 4. Implement it to add a loss; a weight of 0 leaves it out. */
export interface CvaeTerm {
  readonly name: string;
  readonly weight: number;
  /** A scalar. */
  loss(batch: Reconstruction): tf.Tensor;
}

/**
 * The mean squared error of the samples.
 * @example
 * const terms = [waveformLoss(2), divergenceLoss()];
 */
export function waveformLoss(weight: number = 1): CvaeTerm {
  return {
    name: 'waveform',
    weight,
    loss: ({ input, output }) => tf.mean(tf.squaredDifference(output, input)),
  };
}

/**
 * The mean squared error of `log(1 + |FFT|)`, whose 1 keeps bins of mere noise from ruling.
 * @example
 * const terms = [waveformLoss(), spectrumLoss(1), divergenceLoss()];
 */
export function spectrumLoss(weight: number = 0.5): CvaeTerm {
  const logSpectrum = (x: tf.Tensor): tf.Tensor => tf.log(tf.add(magnitudeSpectrum(x), 1));
  return {
    name: 'spectrum',
    weight,
    loss: ({ input, output }) =>
      tf.mean(tf.squaredDifference(logSpectrum(output), logSpectrum(input))),
  };
}

/**
 * The mean cosine distance over the levels of a Daubechies-4 transform.
 * @example
 * const terms = [waveformLoss(), waveletLoss(0.2, 5), divergenceLoss()];
 */
export function waveletLoss(weight: number = 0.2, levels: number = 4): CvaeTerm {
  const loss = ({ input, output }: Reconstruction): tf.Tensor => {
    const [wanted, made] = [input, output].map((x) => waveletCoefficients(x, levels));
    return tf.sub(
      1,
      tf.div(
        tf.addN(made.map((level, i) => tf.mean(cosineSimilarity(level, wanted[i])))),
        made.length,
      ),
    );
  };
  return { name: 'wavelet', weight, loss };
}

/**
 * How far from 1 the ratio of the envelopes' peaks is, within the first `samples`.
 * @example
 * const terms = [waveformLoss(), envelopeLoss(0.05, 400), divergenceLoss()];
 */
export function envelopeLoss(weight: number = 0.05, samples: number = 600): CvaeTerm {
  checkInteger('samples', samples, 1);
  const peak = (x: tf.Tensor): tf.Tensor =>
    tf.max(
      tf.slice(hilbertEnvelope(x), [0, 0, 0], [-1, -1, Math.min(samples, x.shape[2] as number)]),
      2,
    );
  return {
    name: 'envelope',
    weight,
    loss: ({ input, output }) =>
      tf.mean(tf.abs(tf.sub(tf.div(peak(output), tf.add(peak(input), 1e-3)), 1))),
  };
}

/**
 * The divergence from the prior for each latent dimension, times `min(1, epoch / warmUp)`.
 * @example
 * const terms = [waveformLoss(), divergenceLoss(0.1, 50)];
 */
export function divergenceLoss(weight: number = 1, warmUp: number = 20): CvaeTerm {
  checkInteger('warmUp', warmUp, 1);
  const loss = ({ mean, logVariance, epoch }: Reconstruction): tf.Tensor =>
    tf.mul(
      tf.mean(tf.sub(tf.add(tf.square(mean), tf.exp(logVariance)), tf.add(logVariance, 1))),
      tf.mul(tf.minimum(tf.div(epoch, warmUp), 1), 0.5),
    );
  return { name: 'divergence', weight, loss };
}

/**
 * The five terms of Eq. 4, with the paper's weights.
 * @example
 * const terms = cvaeTerms().filter(({ name }) => name !== 'wavelet');
 * await fitConvCvae({ healthy, damaged, terms, epochs: 2, filters: [4, 8, 8] });
 */
export function cvaeTerms(): CvaeTerm[] {
  return [waveformLoss(), spectrumLoss(), waveletLoss(), envelopeLoss(), divergenceLoss()];
}
