import { checkChoice, checkInteger, range, ShmError } from '@shm/core';
import {
  batchNorm,
  conv1d,
  dense,
  dropout,
  globalAveragePool,
  initialiseAll,
  type Layer,
  maxPool,
  relu,
  sequential,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

/** A learned extractor on raw samples, in place of scattering. Use it with `sampleFeatures()`. */
export type Backbone = {
  /** Four convolutions, or ResNet-18 in one dimension. */
  readonly kind: 'cnn' | 'resnet';
  /** The records' channel count. */
  readonly channels: number;
  /** Filters in the first stage; each later one doubles them. Default 32 for `cnn`, 64 for `resnet`. */
  readonly width?: number;
};

function normalisedConvolution(
  name: string,
  inputs: number,
  outputs: number,
  width: number,
  stride: number,
): Layer {
  return sequential(
    conv1d(name, inputs, outputs, { width, stride, bias: false }),
    batchNorm(`${name}Norm`, outputs),
  );
}

function residualBlock(name: string, inputs: number, outputs: number): Layer {
  const stride = outputs / inputs;
  const body = sequential(
    normalisedConvolution(`${name}a`, inputs, outputs, 3, stride),
    relu,
    normalisedConvolution(`${name}b`, outputs, outputs, 3, 1),
  );
  const skip =
    stride === 1 ? sequential() : normalisedConvolution(`${name}skip`, inputs, outputs, 1, stride);
  return {
    initialise: (random) => initialiseAll([body, skip], random),
    apply: (x, pass) => tf.relu(tf.add(body.apply(x, pass), skip.apply(x, pass))),
  };
}

/** Rows of samples to `[row, sample, channel]`, each signal with zero mean and unit variance. */
function toSignals(channels: number): Layer {
  return {
    apply(x: tf.Tensor): tf.Tensor {
      const signals = tf.reshape(x, [x.shape[0], channels, -1]);
      const deviations = tf.sub(signals, tf.mean(signals, 2, true));
      return tf.transpose(
        tf.mul(deviations, tf.rsqrt(tf.add(tf.mean(tf.square(deviations), 2, true), 1e-30))),
        [0, 2, 1],
      );
    },
  };
}

export function createBackbone(
  { kind, channels, width }: Backbone,
  inputs: number,
  latent: number,
  rate: number,
): Layer {
  if (inputs % checkInteger('backbone.channels', channels, 1) !== 0) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `rows of ${inputs} numbers cannot be ${channels} channels; a backbone needs sampleFeatures()`,
    );
  }
  const isResnet = checkChoice('backbone.kind', kind, ['cnn', 'resnet']) === 'resnet';
  const widths = range(4).map(
    (i) => checkInteger('backbone.width', width ?? (isResnet ? 64 : 32), 1) * 2 ** i,
  );
  const stages = isResnet
    ? [
        normalisedConvolution('stem', channels, widths[0], 7, 2),
        relu,
        maxPool(3, 2),
        ...widths.flatMap((outputs, i) => [
          residualBlock(`stage${i}first`, widths[i - 1] ?? outputs, outputs),
          residualBlock(`stage${i}second`, outputs, outputs),
        ]),
      ]
    : widths.flatMap((outputs, i) => [
        normalisedConvolution(`conv${i}`, widths[i - 1] ?? channels, outputs, [7, 5, 5, 3][i], 2),
        relu,
      ]);
  return sequential(
    toSignals(channels),
    ...stages,
    globalAveragePool,
    dropout(rate),
    dense('embedding', widths[3], latent),
  );
}
