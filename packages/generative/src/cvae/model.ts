import { checkChoice, columnMeans, type Label, type Matrix, rowOf, toMatrix } from '@shm/core';
import { createInference, type Engine, type Inference, openSession, type Variables } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { createGenerator, type DamageGenerator, type Sampler } from '../waves/generator.js';
import { channelsOf, mapChannels, minus, plus } from '../waves/rows.js';
import { addScatter } from '../waves/scatter.js';
import { interpolate, nearestLevel, stretchBetween, type Templates } from '../waves/templates.js';
import { transport } from '../waves/transport.js';
import type { Mask } from './masks.js';
import { type Architecture, createAutoencoder } from './network.js';

/**
 * How damage is put on the decoded healthy wave. `published` is Eq. 5: a latent offset and an
 * envelope mask. `transport` carries the measured residual, phase included, along with the wave.
 */
export type Recipe = 'transport' | 'published';

export type CvaeState<L extends Label> = Templates<L> & {
  readonly recipe: Recipe;
  readonly architecture: Architecture;
  /** The decoder's. */
  readonly variables: Variables;
  /** The mean and deviation of all healthy samples. */
  readonly centre: number;
  readonly spread: number;
  /** The posterior means of each level's records. */
  readonly latents: readonly Matrix[];
  /** Eq. 3, for each damaged state. */
  readonly offsets: readonly Float64Array[];
  readonly masks: readonly Mask[];
};

/** A trained Conv-CVAE. */
export interface ConvCvae<L extends Label = Label> extends DamageGenerator<L> {
  readonly recipe: Recipe;
  /** The same network with another recipe. */
  withRecipe(recipe: Recipe): ConvCvae<L>;
}

/** From -1 at the cold end of the range to 1 at the warm one. */
export const scaleTemperature = (temperature: number, [low, high]: readonly number[]): number =>
  (2 * (temperature - low)) / (high - low) - 1;

type Decoder = (z: Float64Array, temperature: number) => Float64Array;

function decoderOf(
  { architecture, variables, range, centre, spread }: CvaeState<Label>,
  engine?: Engine,
): Decoder {
  let infer: Inference | undefined;
  return (z, temperature) => {
    infer ??= createInference(openSession(variables, engine), (x, pass) => {
      const [latent, condition] = tf.split(x, [architecture.latent, 1], 1);
      return { signal: createAutoencoder(architecture).decode(latent, condition, pass) };
    });
    return infer(toMatrix([[...z, scaleTemperature(temperature, range)]])).signal.data.map(
      (value) => centre + spread * value,
    );
  };
}

function publishedSampler(
  { levels, latents, offsets, masks, centre, spread }: CvaeState<Label>,
  decode: Decoder,
): Sampler {
  return (temperature, index) => (random) => {
    const seeds = latents[nearestLevel(levels, temperature)];
    const z = rowOf(seeds, random.integer(seeds.rows));
    if (index === 0) return decode(z, temperature);
    const { gain, dispersion } = masks[index - 1];
    return decode(plus(z, offsets[index - 1]), temperature).map(
      (value, t) => centre + (value - centre) * gain[t] + spread * dispersion[t] * random.normal(),
    );
  };
}

function transportSampler(state: CvaeState<Label>, decode: Decoder): Sampler {
  const { levels, latents, baseline, damaged } = state;
  const { length } = state.layout;
  const decodeMean = (temperature: number): Float64Array =>
    decode(
      interpolate(levels, temperature, (level) => columnMeans(latents[level])),
      temperature,
    );
  // The decoder's error at the measured temperatures is known, so it is taken out.
  const healthyAt = (temperature: number): Float64Array =>
    plus(
      decodeMean(temperature),
      interpolate(levels, temperature, (index) => {
        const level = levels[index];
        return stretchBetween(
          state,
          minus(level.mean, decodeMean(level.temperature)),
          level.temperature,
          temperature,
        );
      }),
    );
  return (temperature, index) => {
    let row = healthyAt(temperature);
    if (index > 0) {
      const reference = healthyAt(baseline);
      const [residual, from] = [minus(damaged[index - 1], reference), reference].map((measured) =>
        channelsOf(stretchBetween(state, measured, baseline, temperature), length),
      );
      row = mapChannels(row, length, (to, c) => plus(to, transport(residual[c], from[c], to)));
    }
    return (random) =>
      addScatter(row, levels[nearestLevel(levels, temperature)].scatter, length, random);
  };
}

export function convCvae<L extends Label>(state: CvaeState<L>, engine?: Engine): ConvCvae<L> {
  const sampler = (checkRecipe(state.recipe) === 'published' ? publishedSampler : transportSampler)(
    state,
    decoderOf(state, engine),
  );
  return Object.freeze({
    ...createGenerator({ kind: 'conv-cvae', state }, state, sampler),
    recipe: state.recipe,
    withRecipe: (recipe: Recipe) => convCvae({ ...state, recipe }, engine),
  });
}

export const checkRecipe = (recipe: Recipe): Recipe =>
  checkChoice('recipe', recipe, ['transport', 'published']);
