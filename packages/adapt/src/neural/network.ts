import { type Matrix, range, type Scaling, softmaxRows, standardise } from '@shm/core';
import {
  batchNorm,
  createInference,
  dense,
  dropout,
  type Engine,
  type Forward,
  type Inference,
  type Layer,
  openSession,
  relu,
  sequential,
  type Variables,
} from '@shm/nn';
import type { Classifier } from '../adapter.js';
import { type Backbone, createBackbone } from './backbones.js';

/** The sizes of a network. */
export type Architecture = {
  readonly inputs: number;
  /** The last is the latent space. */
  readonly hidden: readonly number[];
  readonly classes: number;
  readonly dropout: number;
  /** In place of the dense layers. */
  readonly backbone?: Backbone;
};

export const HEAD = 'head';

export interface Network {
  /** Eq. 11: features to latent space. */
  readonly extractor: Layer;
  readonly head: Layer;
  /** Gives `latent` and `logits`. */
  readonly forward: Forward;
}

export function createNetwork({
  inputs,
  hidden,
  classes,
  dropout: rate,
  backbone,
}: Architecture): Network {
  const widths = [inputs, ...hidden];
  const extractor = backbone
    ? createBackbone(backbone, inputs, widths[hidden.length], rate)
    : sequential(
        ...range(hidden.length).flatMap((i) => [
          dense(`dense${i}`, widths[i], widths[i + 1], { bias: false }),
          batchNorm(`norm${i}`, widths[i + 1]),
          relu,
          dropout(rate),
        ]),
      );
  const head = dense(HEAD, widths[hidden.length], classes);
  const forward: Forward = (x, pass) => {
    const latent = extractor.apply(x, pass);
    return { latent, logits: head.apply(latent, pass) };
  };
  return { extractor, head, forward };
}

/** All that a trained network needs to classify. */
export type NetworkState = {
  readonly architecture: Architecture;
  readonly scaling: Scaling;
  readonly variables: Variables;
};

export function networkClassifier(state: NetworkState, engine?: Engine): Classifier {
  let inference: Inference | undefined;
  const run = (features: Matrix): Record<string, Matrix> => {
    inference ??= createInference(
      openSession(state.variables, engine),
      createNetwork(state.architecture).forward,
    );
    return inference(standardise(features, state.scaling));
  };
  return {
    kind: 'network',
    state,
    probabilities: (features) => softmaxRows(run(features).logits),
    embed: (features) => run(features).latent,
  };
}
