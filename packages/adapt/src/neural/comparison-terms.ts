import { mapValues, range } from '@shm/core';
import {
  binaryCrossEntropy,
  coralDistance,
  cosineSimilarity,
  maximumMeanDiscrepancy,
  reverseGradient,
  stopGradient,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { HEAD } from './network.js';
import { prototypesName } from './prototypes.js';
import {
  type AdaptationBatch,
  createDiscriminator,
  domainTargets,
  type LossTerm,
} from './terms.js';

function rampedTerm(
  name: string,
  weight: number,
  loss: (batch: AdaptationBatch) => tf.Tensor,
): LossTerm {
  return { name, weight, build: () => ({ loss: (batch) => tf.mul(loss(batch), batch.ramp) }) };
}

export const coralLoss = (weight: number): LossTerm =>
  rampedTerm('coral', weight, ({ source, target }) => coralDistance(source.latent, target.latent));

export const mmdLoss = (weight: number): LossTerm =>
  rampedTerm('mmd', weight, ({ source, target }) =>
    maximumMeanDiscrepancy(source.latent, target.latent),
  );

/** The distances between the first five central moments, of latents squashed into (0, 1). */
export function momentLoss(weight: number): LossTerm {
  return rampedTerm('moments', weight, ({ source, target }) => {
    const [first, second] = [source, target].map(({ latent }) => {
      const bounded = tf.sigmoid(latent);
      const centre = tf.mean(bounded, 0);
      const powers = [tf.sub(bounded, centre)];
      for (const i of range(4)) powers.push(tf.mul(powers[i], powers[0]));
      return tf.stack([centre, ...powers.slice(1).map((power) => tf.mean(power, 0))]);
    });
    return tf.sum(tf.sqrt(tf.add(tf.sum(tf.squaredDifference(first, second), 1), 1e-12)));
  });
}

/** Draws the target rows that pass the gate towards the source's prototype of their class. */
export function prototypeAlignmentLoss(weight: number): LossTerm {
  return rampedTerm('alignment', weight, ({ target: { classes, gate, latent }, pass }) => {
    const gaps = tf.sub(
      1,
      cosineSimilarity(latent, tf.matMul(classes, pass.variables[prototypesName('source')])),
    );
    return tf.div(tf.sum(tf.mul(gate, gaps)), tf.maximum(tf.sum(gate), 1));
  });
}

/** A discriminator for each class, which sees a row as far as it is likely to be of that class. */
export function classAdversarialLoss(weight: number): LossTerm {
  return {
    name: 'classAdversarial',
    weight,
    build({ latent: width, classes }) {
      const discriminator = createDiscriminator(width, classes);
      const loss = ({ source, target, latent, ramp, pass }: AdaptationBatch): tf.Tensor => {
        const membership = tf.concat([source.classes, tf.softmax(stopGradient(target.logits))]);
        return tf.mean(
          tf.sum(
            tf.mul(
              membership,
              binaryCrossEntropy(
                discriminator.apply(reverseGradient(latent, ramp), pass),
                domainTargets(latent),
              ),
            ),
            1,
          ),
        );
      };
      return { initialise: discriminator.initialise, loss };
    },
  };
}

/** A GAN's two losses: the discriminator learns the domains, and target rows learn to pass as source. */
export function generativeLoss(weight: number): LossTerm {
  return {
    name: 'generative',
    weight,
    build({ latent: width }) {
      const discriminator = createDiscriminator(width, 1);
      const loss = ({ target, latent, ramp, pass }: AdaptationBatch): tf.Tensor => {
        const telling = binaryCrossEntropy(
          discriminator.apply(stopGradient(latent), pass),
          domainTargets(latent),
        );
        const frozen = {
          ...pass,
          variables: mapValues(pass.variables, (variable) => stopGradient(variable)),
        };
        const passing = binaryCrossEntropy(discriminator.apply(target.latent, frozen), 0);
        const likeness = tf.relu(cosineSimilarity(stopGradient(target.latent), target.prototype));
        return tf.add(
          tf.mean(telling),
          tf.mul(
            tf.mean(tf.mul(tf.squeeze(passing, [1]), tf.add(0.5, tf.mul(likeness, 0.5)))),
            ramp,
          ),
        );
      };
      return { initialise: discriminator.initialise, loss };
    },
  };
}

const unit = (x: tf.Tensor): tf.Tensor =>
  tf.mul(x, tf.rsqrt(tf.add(tf.sum(tf.square(x), 1, true), 1e-20)));

/** Each target row should agree with its nearest in the batch, most if that is mutual, and classes should stay in use. */
export function neighbourLoss(weight: number): LossTerm {
  return rampedTerm('neighbours', weight, ({ target: { latent, logits } }) => {
    const count = latent.shape[0];
    const directions = unit(stopGradient(latent));
    const itself = tf.cast(
      tf.equal(tf.expandDims(tf.range(0, count), 1), tf.range(0, count)),
      'float32',
    );
    const likeness = tf.sub(tf.matMul(directions, directions, false, true), tf.mul(itself, 3));
    const nearest = tf.cast(tf.equal(likeness, tf.max(likeness, 1, true)), 'float32');
    const affinity = tf.mul(nearest, tf.add(0.1, tf.mul(tf.transpose(nearest), 0.9)));
    const probabilities = tf.softmax(logits);
    const shares = tf.mean(probabilities, 0);
    const agreement = tf.mean(
      tf.sum(tf.mul(probabilities, tf.matMul(affinity, stopGradient(probabilities))), 1),
    );
    return tf.sub(tf.sum(tf.mul(shares, tf.log(tf.add(shares, 1e-8)))), agreement);
  });
}

/** Virtual adversarial training in the latent space, where the head's gradient has a closed form. */
export function virtualAdversarialLoss(weight: number): LossTerm {
  return rampedTerm('virtualAdversarial', weight, ({ target: { latent, logits }, pass }) => {
    const head = pass.variables[`${HEAD}.weight`];
    const [fixedHead, fixedLogits] = [head, logits].map((value) => stopGradient(value));
    const before = tf.softmax(fixedLogits);
    const probe = tf.mul(unit(tf.sub(pass.uniform(latent.shape), 0.5)), 0.1);
    const worst = unit(
      tf.matMul(
        tf.sub(tf.softmax(tf.add(fixedLogits, tf.matMul(probe, fixedHead))), before),
        fixedHead,
        false,
        true,
      ),
    );
    const after = tf.logSoftmax(tf.add(logits, tf.matMul(worst, head)));
    return tf.mean(tf.sum(tf.mul(before, tf.sub(tf.logSoftmax(fixedLogits), after)), 1));
  });
}
