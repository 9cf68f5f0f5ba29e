import {
  binaryCrossEntropy,
  cosineSimilarity,
  crossEntropy,
  type Objective,
  type Pass,
  reverseGradient,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import type { SceneNetwork } from './network.js';
import type { SceneSettings } from './settings.js';

/** Rows in a step: of the scene that is learnt first, and of the new scene beside it. */
export const [SOURCE_ROWS, TARGET_ROWS] = [32, 16];

function disturb(rows: tf.Tensor, { gain, noise }: SceneSettings, pass: Pass): tf.Tensor {
  const draw = (shape: number[], deviation: number): tf.Tensor =>
    tf.mul(tf.sub(pass.uniform(shape), 0.5), Math.sqrt(12) * deviation);
  const scaled =
    gain > 0 ? tf.mul(rows, tf.exp(draw([rows.shape[0], 1, rows.shape[2] as number], gain))) : rows;
  if (noise === 0) return scaled;
  return tf.add(
    scaled,
    tf.mul(draw(rows.shape, noise), tf.sqrt(tf.mean(tf.square(rows), [1, 2], true))),
  );
}

/** Eq. 8, on one scene. */
export function supervisedObjective({ forward }: SceneNetwork, settings: SceneSettings): Objective {
  return ({ rows, labels }, pass) => ({
    loss: tf.mean(crossEntropy(forward(disturb(rows, settings, pass), pass).logits, labels)),
  });
}

/**
 * Eq. 13-16, whose gradients are Eq. 17-19. The first base rows of a batch have the classes of the
 * new scene's rows, wherever `paired` is 1.
 */
export function adaptationObjective(network: SceneNetwork, settings: SceneSettings): Objective {
  const byScene = (values: tf.Tensor): tf.Tensor[] => tf.split(values, [SOURCE_ROWS, TARGET_ROWS]);
  return ({ rows, labels, paired, reversal }, pass) => {
    // One pass for both scenes, so that batch norm sees in training what it applies afterwards.
    const features = network.extractor.apply(disturb(rows, settings, pass), pass);
    const latent = network.identifier.apply(features, pass);
    const [source, target] = byScene(crossEntropy(network.output.apply(latent, pass), labels)).map(
      (losses) => tf.mean(losses),
    );
    const guesses = byScene(network.discriminator.apply(reverseGradient(features, reversal), pass));
    const domain = tf.addN(
      guesses.map((logits, scene) => tf.mean(binaryCrossEntropy(logits, scene))),
    );
    const [old, fresh] = byScene(latent);
    const alignment = tf.mean(
      tf.mul(paired, tf.sub(1, cosineSimilarity(tf.slice(old, 0, TARGET_ROWS), fresh))),
    );
    return {
      loss: tf.addN([
        source,
        tf.mul(target, settings.targetWeight),
        domain,
        tf.mul(alignment, settings.alignmentWeight),
      ]),
      terms: { source, target, domain, alignment },
    };
  };
}
