import { range } from '@shm/core';
import { dense, dropout, type Layer, type Module, type Pass, relu, sequential } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

/** The shape of the detectors' networks. */
export type Architecture = {
  readonly channels: number;
  readonly bins: number;
  readonly hidden: readonly number[];
  readonly dropout: number;
  /** Each network also sees the ratios of its spectrum to those of the channels on either side. */
  readonly neighbours: boolean;
  /** All channels share every hidden layer but the last. */
  readonly shared: boolean;
  /** Each network answers for every joint, so that it can learn from the others. */
  readonly distilled: boolean;
  /** For the centralised classifier: the damaged channels of each of its classes. */
  readonly states?: readonly (readonly number[])[];
};

export interface Network extends Module {
  /**
   * From `[record, channel × bin]` to the last hidden layer and the logits, each `[network, record, column]`.
   * @param sound `[record, channel]`: 0 for a failed sensor. Without it, as in training, neighbours fail at random.
   */
  run(spectra: tf.Tensor, pass: Pass, sound?: tf.Tensor): { latent: tf.Tensor; logits: tf.Tensor };
  /** From those logits to `[record, channel]`: the probability of damage at each channel's joint. */
  probabilities(logits: tf.Tensor): tf.Tensor;
}

/** A dense layer for each of `copies` networks, over `[network, record, column]`. One copy serves them all. */
function denseLayers(name: string, copies: number, inputs: number, outputs: number): Layer {
  return {
    initialise: dense(name, inputs, copies * outputs).initialise,
    apply(x, { variables }): tf.Tensor {
      const weights = tf.reshape(variables[`${name}.weight`], [copies, inputs, outputs]);
      const product = tf.matMul(tf.reshape(x, [copies, -1, inputs]), weights);
      const y = tf.add(product, tf.reshape(variables[`${name}.bias`], [copies, 1, outputs]));
      return tf.reshape(y, [x.shape[0], -1, outputs]);
    },
  };
}

/** `[network, 1, channel]`: 1 at each network's own joint. */
function ownJoints(channels: number): tf.Tensor {
  return tf.tensor(
    range(channels).map((c) => [range(channels).map((joint) => Number(joint === c))]),
  );
}

/** `[record, channel]`: what each channel's network says of its own joint. */
export function ownLogits(logits: tf.Tensor): tf.Tensor {
  const [channels, records, outputs] = logits.shape;
  return outputs === 1
    ? tf.transpose(tf.reshape(logits, [channels, records]))
    : tf.sum(tf.mul(logits, ownJoints(channels)), 0);
}

/** `[state, channel]`: 1 where the state is damaged. */
export function membership(states: readonly (readonly number[])[], channels: number): tf.Tensor {
  return tf.tensor(
    states.map((state) => range(channels).map((channel) => Number(state.includes(channel)))),
  );
}

/** In training, so that a detector learns to do without a neighbour. */
const NEIGHBOUR_FAILURE_RATE = 0.2;

/** Puts the log ratios to both neighbours beside each of `[channel, record, bin]`: zeros where either has failed. */
function withRatios(spectra: tf.Tensor, pass: Pass, sound?: tf.Tensor): tf.Tensor {
  const [channels, records, bins] = spectra.shape;
  const pairs = (x: tf.Tensor): [tf.Tensor, tf.Tensor] => [
    tf.slice(x, [1], [channels - 1]),
    tf.slice(x, [0], [channels - 1]),
  ];
  const usable = sound
    ? tf.mul(...pairs(tf.expandDims(tf.transpose(sound), 2)))
    : tf.cast(
        tf.greaterEqual(pass.uniform([channels - 1, records, 1]), NEIGHBOUR_FAILURE_RATE),
        'float32',
      );
  const [ratios, none] = [tf.mul(tf.sub(...pairs(spectra)), usable), tf.zeros([1, records, bins])];
  return tf.concat([spectra, tf.concat([none, ratios]), tf.concat([ratios, none])], 2);
}

export function createNetwork(architecture: Architecture): Network {
  const {
    channels,
    bins,
    hidden,
    dropout: rate,
    neighbours,
    shared,
    distilled,
    states,
  } = architecture;
  const copies = states ? 1 : channels;
  const columns = (bins * channels) / copies;
  const widths = [neighbours ? 3 * columns : columns, ...hidden];
  const body = sequential(
    ...hidden.flatMap((width, i) => [
      denseLayers(`dense${i}`, shared && i < hidden.length - 1 ? 1 : copies, widths[i], width),
      relu,
    ]),
  );
  const head = sequential(
    dropout(rate),
    denseLayers(
      'head',
      copies,
      widths[hidden.length],
      states?.length ?? (distilled ? channels : 1),
    ),
  );
  return {
    initialise: sequential(body, head).initialise,
    run(spectra, pass, sound): { latent: tf.Tensor; logits: tf.Tensor } {
      const own = tf.transpose(
        tf.reshape(tf.sub(spectra, pass.variables.centre), [-1, copies, columns]),
        [1, 0, 2],
      );
      const latent = body.apply(neighbours ? withRatios(own, pass, sound) : own, pass);
      return { latent, logits: head.apply(latent, pass) };
    },
    probabilities: (logits) =>
      states
        ? tf.matMul(tf.softmax(tf.squeeze(logits, [0])), membership(states, channels))
        : tf.sigmoid(ownLogits(logits)),
  };
}
