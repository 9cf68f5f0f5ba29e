import { range } from '@shm/core';
import {
  batchNorm,
  conv1d,
  conv1dTranspose,
  dense,
  flattenRows,
  gelu,
  type Module,
  type Pass,
  sequential,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

export type Architecture = {
  readonly channels: number;
  readonly length: number;
  readonly latent: number;
  readonly filters: readonly number[];
};

/** Signals are `[row, channel, sample]`, and temperatures `[row, 1]`. */
export interface Autoencoder {
  readonly encoder: readonly Module[];
  readonly decoder: readonly Module[];
  /** Eq. 1: the posterior's mean and log variance. */
  encode(x: tf.Tensor, temperature: tf.Tensor, pass: Pass): tf.Tensor[];
  /** Eq. 2. */
  decode(z: tf.Tensor, temperature: tf.Tensor, pass: Pass): tf.Tensor;
}

const TAPS = [7, 5, 5];

export function createAutoencoder({
  channels,
  length,
  latent,
  filters,
}: Architecture): Autoencoder {
  const widths = [channels, ...filters];
  const lengthAt = (depth: number): number => Math.ceil(length / 2 ** depth);
  const flat = lengthAt(3) * widths[3];
  const down = sequential(
    ...range(3).flatMap((i) => [
      conv1d(`down${i}`, widths[i], widths[i + 1], { width: TAPS[i], stride: 2, bias: false }),
      batchNorm(`downNorm${i}`, widths[i + 1]),
      gelu,
    ]),
    flattenRows,
  );
  const up = sequential(
    ...[2, 1, 0].flatMap((i) => [
      conv1dTranspose(`up${i}`, widths[i + 1], widths[i], {
        width: TAPS[i],
        stride: 2,
        length: lengthAt(i),
        bias: i === 0,
      }),
      ...(i > 0 ? [batchNorm(`upNorm${i}`, widths[i]), gelu] : []),
    ]),
  );
  const [posterior, expand] = [
    dense('posterior', flat + 1, 2 * latent),
    dense('expand', latent + 1, flat),
  ];
  const swap = (x: tf.Tensor): tf.Tensor => tf.transpose(x, [0, 2, 1]);
  return {
    encoder: [down, posterior],
    decoder: [expand, up],
    encode: (x, temperature, pass) =>
      tf.split(posterior.apply(tf.concat([down.apply(swap(x), pass), temperature], 1), pass), 2, 1),
    decode: (z, temperature, pass) =>
      swap(
        up.apply(
          tf.reshape(expand.apply(tf.concat([z, temperature], 1), pass), [
            -1,
            lengthAt(3),
            widths[3],
          ]),
          pass,
        ),
      ),
  };
}
