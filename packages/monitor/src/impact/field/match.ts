import { type Matrix, range } from '@shm/core';
import { type Buffers, filled, type Shapes, type Tensors, type Variables } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';

/** The sizes of a hit's spectra, which are laid out as `[bin, channel, real and imaginary]`. */
export type Band = { readonly bins: number; readonly channels: number };

/** The errors of onset that are searched, as shares of the frame. */
export const DELAYS: readonly number[] = range(21).map((i) => 0.006 * (i - 10));

/** Empty tables of what a hit at each of `places` should look like. */
export function emptyTemplates({ bins, channels }: Band, places: number): Variables {
  return {
    weighted: filled([bins, 2 * channels, places]),
    precision: filled([bins, places]),
    energy: filled([places], 1e-12),
    penalty: filled([places]),
    count: filled([]),
  };
}

/** Enters the kriged mean and variance of one bin at the places `members`. */
export function addTemplates(
  { weighted, precision, energy, penalty }: Variables,
  bin: number,
  members: readonly number[],
  { mean, variance }: { mean: Matrix; variance: Float64Array },
  scale: number,
): void {
  const [, width, places] = weighted.shape;
  for (let i = 0; i < members.length; i++) {
    const [place, weight] = [members[i], 1 / (variance[i] * scale)];
    precision.data[bin * places + place] = weight;
    penalty.data[place] -= (width / 2) * Math.log(weight);
    for (let j = 0; j < width; j++) {
      const value = mean.data[i * width + j];
      weighted.data[(bin * width + j) * places + place] = weight * value;
      energy.data[place] += weight * value * value;
    }
  }
}

export const matchShapes = ({ bins, channels }: Band): Shapes => ({
  spectra: [bins, 2, 2 * channels],
});

/** Each bin's spectra, then the same turned a quarter, so that real products give a complex one. */
export function matchFeeds(spectra: Float64Array, { channels }: Band): Buffers {
  const width = 2 * channels;
  const feed = new Float32Array(2 * spectra.length);
  for (let i = 0; i < spectra.length; i++) {
    const at = i + width * Math.floor(i / width);
    feed[at] = spectra[i];
    feed[at + width] = i % 2 === 0 ? -spectra[i + 1] : spectra[i - 1];
  }
  return { spectra: feed };
}

/**
 * For each place: the log-likelihood of a hit whose force and moment are unknown, the index of the
 * best of `DELAYS`, and the factor that brings the hit to the templates' size.
 */
export function match({ spectra, weighted, precision, energy, penalty, count }: Tensors): Tensors {
  const [bins, places] = precision.shape;
  const turns = DELAYS.map((delay) =>
    range(bins).flatMap((bin) =>
      [Math.cos, Math.sin].map((wave) => wave(2 * Math.PI * (bin + 1) * delay)),
    ),
  );
  const overlaps = tf.matMul(
    tf.tensor2d(turns),
    tf.reshape(tf.matMul(spectra, weighted), [2 * bins, places]),
  );
  const overlap = tf.relu(tf.max(overlaps, 0));
  const power = tf.reshape(tf.div(tf.sum(tf.square(spectra), [1, 2]), 2), [1, bins]);
  const own = tf.add(tf.reshape(tf.matMul(power, precision), [places]), 1e-12);
  const unexplained = tf.maximum(
    tf.sub(own, tf.div(tf.square(overlap), energy)),
    tf.mul(own, 1e-6),
  );
  return {
    score: tf.neg(tf.add(tf.mul(count, tf.log(unexplained)), penalty)),
    delay: tf.cast(tf.argMax(overlaps, 0), 'float32'),
    gain: tf.div(
      tf.add(overlap, tf.sqrt(tf.add(tf.square(overlap), tf.mul(own, tf.mul(count, 8))))),
      tf.mul(own, 2),
    ),
  };
}
