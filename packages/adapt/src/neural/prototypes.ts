import {
  cosineSimilarity,
  filled,
  type Module,
  type Pass,
  stopGradient,
  type Values,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

export type Domain = 'source' | 'target';

/** How prototypes are kept, and how they weigh rows. */
export interface PrototypeSettings {
  /** β of Eq. 15-16: how much likeness to its prototype adds to a row's weight. */
  readonly attentionStrength: number;
  /** τ: a target row counts only if its entropy, divided by log K, is at most this. */
  readonly entropyGate: number;
  /** Softens the target's predictions before the gate (Eq. 14). */
  readonly temperature: number;
  /** Of the moving average. */
  readonly prototypeMomentum: number;
}

/** How one domain's rows stand to the prototypes. None of it carries a gradient. */
export interface Assignment {
  /** One-hot `[row, class]`: the labels for the source, the pseudo-labels for the target. */
  readonly classes: tf.Tensor;
  /** `[row, latent]`: the prototype of each row's class. */
  readonly prototype: tf.Tensor;
  /** `[row]`: 1 for a row that passes the entropy gate, as every source row does. */
  readonly gate: tf.Tensor;
  /** `[row]`: the attention weights of Eq. 15-16. */
  readonly attention: tf.Tensor;
}

export const prototypesName = (domain: Domain): string => `${domain}.prototypes`;
export const seenName = (domain: Domain): string => `${domain}.seen`;

export function prototypeBuffers(classes: number, width: number): Module {
  const entries = (['source', 'target'] as const).flatMap((domain): [string, Values][] => [
    [prototypesName(domain), filled([classes, width])],
    [seenName(domain), filled([classes, 1])],
  ]);
  return { initialise: () => ({ buffers: Object.fromEntries(entries) }) };
}

/** Eq. 12-13 as a moving average, which the first batch to hold a class overwrites. */
function movePrototypes(
  domain: Domain,
  latent: tf.Tensor,
  members: tf.Tensor,
  momentum: number,
  pass: Pass,
): tf.Tensor {
  const [old, seen] = [pass.variables[prototypesName(domain)], pass.variables[seenName(domain)]];
  if (!pass.training) return old;
  const counts = tf.expandDims(tf.sum(members, 0), 1);
  const present = tf.minimum(counts, 1);
  const means = tf.div(tf.matMul(members, latent, true), tf.maximum(counts, 1));
  const moved = tf.add(
    old,
    tf.mul(tf.sub(means, old), tf.mul(present, tf.sub(1, tf.mul(seen, momentum)))),
  );
  pass.update(prototypesName(domain), moved);
  pass.update(seenName(domain), tf.maximum(seen, present));
  return moved;
}

/** The entropy of each row's softened prediction, divided by log K (Eq. 14). */
export function predictionEntropy(logits: tf.Tensor, temperature: number): tf.Tensor {
  const logs = tf.logSoftmax(tf.div(stopGradient(logits), temperature));
  return tf.div(
    tf.sum(tf.mul(tf.exp(logs), logs), -1),
    -Math.log(Math.max(logits.shape[1] ?? 2, 2)),
  );
}

function assign(
  domain: Domain,
  latent: tf.Tensor,
  classes: tf.Tensor,
  gate: tf.Tensor,
  settings: PrototypeSettings,
  pass: Pass,
): Assignment {
  const values = stopGradient(latent);
  const members = tf.mul(classes, tf.expandDims(gate, 1));
  const prototype = tf.matMul(
    classes,
    movePrototypes(domain, values, members, settings.prototypeMomentum, pass),
  );
  const beta = settings.attentionStrength;
  return {
    classes,
    prototype,
    gate,
    attention: tf.add(1 - beta, tf.mul(cosineSimilarity(values, prototype), beta)),
  };
}

/** Updates the source prototypes, and weighs the rows by Eq. 15. */
export function assignSource(
  latent: tf.Tensor,
  labels: tf.Tensor,
  settings: PrototypeSettings,
  pass: Pass,
): Assignment {
  return assign('source', latent, labels, tf.ones([latent.shape[0]]), settings, pass);
}

/** Pseudo-labels and gates the rows, updates the target prototypes, and weighs the rows by Eq. 16. */
export function assignTarget(
  latent: tf.Tensor,
  logits: tf.Tensor,
  settings: PrototypeSettings,
  pass: Pass,
): Assignment {
  const entropy = predictionEntropy(logits, settings.temperature);
  const classes = tf.oneHot(tf.argMax(stopGradient(logits), 1), logits.shape[1] as number);
  const gate = tf.cast(tf.lessEqual(entropy, settings.entropyGate), 'float32');
  const assignment = assign('target', latent, tf.cast(classes, 'float32'), gate, settings, pass);
  return { ...assignment, attention: tf.mul(assignment.attention, tf.sub(1, entropy)) };
}
