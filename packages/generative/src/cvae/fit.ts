import {
  checkInteger,
  checkLength,
  checkNumber,
  checkPositive,
  columnMeans,
  createRandom,
  type Label,
  type Matrix,
  mean,
  rowsOf,
  stackRows,
  standardDeviation,
  type TraceEpoch,
  toMatrix,
} from '@shm/core';
import {
  adamW,
  createInference,
  type Engine,
  openSession,
  type Pass,
  rowFeeder,
  shuffledRows,
  train,
  variablesOf,
  weighTerms,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { type GeneratorData, measurementsOf } from '../waves/measurements.js';
import { minus } from '../waves/rows.js';
import { nearestLevel, templatesOf } from '../waves/templates.js';
import { masksOf } from './masks.js';
import { type ConvCvae, checkRecipe, convCvae, type Recipe, scaleTemperature } from './model.js';
import { createAutoencoder } from './network.js';
import { type CvaeTerm, cvaeTerms } from './terms.js';

/** The data and settings of {@link fitConvCvae}. The network's defaults are the paper's. */
export interface ConvCvaeOptions<L extends Label> extends GeneratorData<L> {
  /** Default 150. */
  readonly epochs?: number;
  /** Default 128, or all the records if they are fewer. */
  readonly batchSize?: number;
  /** Default 3e-4. */
  readonly learningRate?: number;
  /** Default 64. */
  readonly latent?: number;
  /** The channels of the three convolutions. Default `[32, 64, 128]`. */
  readonly filters?: readonly number[];
  /** Default: `cvaeTerms()`. */
  readonly terms?: readonly CvaeTerm[];
  /** Default `transport`. */
  readonly recipe?: Recipe;
  /** Default: the step compiler. */
  readonly engine?: Engine;
}

/**
 * Trains the SPADA paper's convolutional conditional VAE (Eq. 1-5) on healthy records across
 * temperatures. `epochs` in the result holds each loss term's history.
 * @throws `NOT_ENOUGH_DATA` without two healthy temperatures and a damaged state;
 * `INVALID_ARGUMENT` unless the damaged records are at one temperature within that range.
 * @example
 * const cvae = await fitConvCvae({ healthy, damaged, epochs: 2, filters: [4, 8, 8] });
 * const { records, labels } = cvae.generate({ temperature: 35, count: 5 });
 */
export async function fitConvCvae<L extends Label>(
  options: ConvCvaeOptions<L>,
): Promise<ConvCvae<L> & { readonly epochs: readonly TraceEpoch[] }> {
  const measured = measurementsOf(options);
  const { levels, baseline, range } = measured;
  const { channelCount: channels, length } = measured.layout;
  const { filters = [32, 64, 128], engine } = options;
  checkLength('filters', filters, 3, 'convolution');
  const recipe = checkRecipe(options.recipe ?? 'transport');
  const terms = (options.terms ?? cvaeTerms()).filter(
    ({ name, weight }) => checkNumber(`the weight of the ${name} loss`, weight, 0) > 0,
  );
  checkInteger('the number of loss terms', terms.length, 1);
  const architecture = {
    channels,
    length,
    filters,
    latent: checkInteger('latent', options.latent ?? 64, 1),
  };
  const network = createAutoencoder(architecture);

  const samples = stackRows(...levels.map(({ rows }) => rows)).data;
  const [centre, spread] = [
    mean(samples),
    checkPositive('the deviation of healthy.records', standardDeviation(samples)),
  ];
  const inputsOf = (rows: Matrix, temperature: number): Matrix =>
    toMatrix(
      rowsOf(rows).map((row) => [
        ...row.map((value) => (value - centre) / spread),
        scaleTemperature(temperature, range),
      ]),
    );
  const encode = (x: tf.Tensor, pass: Pass): tf.Tensor[] => {
    const [flat, temperature] = tf.split(x, [channels * length, 1], 1);
    const input = tf.reshape(flat, [-1, channels, length]);
    return [input, temperature, ...network.encode(input, temperature, pass)];
  };

  const inputs = levels.map(({ rows, temperature }) => inputsOf(rows, temperature));
  const all = stackRows(...inputs);
  const batchSize = Math.min(checkInteger('batchSize', options.batchSize ?? 128, 1), all.rows);
  const stepsPerEpoch = Math.round(all.rows / batchSize);
  const random = createRandom(options.seed).fork('cvae');
  const [nextRows, feed] = [shuffledRows(all.rows, random), rowFeeder(all)];
  let step = 0;
  const { variables, epochs } = await train(
    {
      modules: [...network.encoder, ...network.decoder],
      objective({ x, noise, epoch }, pass) {
        const [input, temperature, mean, logVariance] = encode(x, pass);
        const output = network.decode(
          tf.add(mean, tf.mul(noise, tf.exp(tf.mul(logVariance, 0.5)))),
          temperature,
          pass,
        );
        return weighTerms(terms, (term) => term.loss({ input, output, mean, logVariance, epoch }));
      },
      optimiser: adamW(),
      learningRate: checkPositive('learningRate', options.learningRate ?? 3e-4),
      epochs: options.epochs ?? 150,
      stepsPerEpoch,
      feeds: { x: [batchSize, all.columns], noise: [batchSize, architecture.latent], epoch: [] },
      nextBatch({ x, noise, epoch }): void {
        feed(nextRows(batchSize), x);
        for (let i = 0; i < noise.length; i++) noise[i] = random.normal();
        epoch[0] = Math.floor(step++ / stepsPerEpoch) + 1;
      },
    },
    options,
  );

  const infer = createInference(openSession(variables, engine), (x, pass) => ({
    z: encode(x, pass)[2],
  }));
  const latents = inputs.map((rows) => infer(rows).z);
  const templates = templatesOf(measured);
  const reference = nearestLevel(templates.levels, baseline);
  const offsets = measured.damaged.map((rows) =>
    minus(columnMeans(infer(inputsOf(rows, baseline)).z), columnMeans(latents[reference])),
  );
  const masks = masksOf(levels[reference].rows, measured.damaged, length);
  const state = {
    ...templates,
    recipe,
    architecture,
    variables: variablesOf(network.decoder, variables),
    centre,
    spread,
    latents,
    offsets,
    masks,
  };
  return Object.freeze({ ...convCvae(state, engine), epochs });
}
