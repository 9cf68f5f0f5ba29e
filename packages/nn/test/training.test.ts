import { mean, range, standardDeviation } from '@shm/core';
import {
  adam,
  adamW,
  batchNorm,
  crossEntropy,
  dense,
  dropout,
  filled,
  initialiseAll,
  relu,
  reverseGradient,
  rmsprop,
  sequential,
  train,
} from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { describe, expect, test } from 'vitest';
import { engines, evaluate, normal } from './engines.js';

const bowl = (extra) => ({
  modules: [
    { initialise: () => ({ parameters: { w: { shape: [2], data: Float32Array.of(1, -2) } } }) },
  ],
  objective: (_, { variables: { w } }) => ({ loss: tf.sum(tf.square(tf.square(w))) }),
  optimiser: adam(),
  learningRate: 0.1,
  epochs: 5,
  stepsPerEpoch: 1,
  feeds: {},
  nextBatch: () => {},
  ...extra,
});

describe.each(engines)('the %s engine', (_, engine) => {
  // From torch.optim 2.13: five steps on sum(w^4) from [1, -2] at a rate of 0.1.
  test.each([
    ['RMSprop', rmsprop({ momentum: 0.5, weightDecay: 0.1 }), [-0.2569577, 0.1886109]],
    ['Adam', adam({ weightDecay: 0.1 }), [0.5329413, -1.5118876]],
    ['AdamW', adamW({ weightDecay: 0.1 }), [0.4993046, -1.4272366]],
  ])('%s follows PyTorch', async (_, optimiser, expected) => {
    expect((await train(bowl({ optimiser }), { engine })).variables.w.data).toBeAllClose(
      expected,
      1e-5,
    );
  });

  test('a reversal passes values on and negates the weighted gradient', () => {
    const result = evaluate(
      engine,
      { x: filled([2], 3) },
      ({ x }) => tf.square(reverseGradient(x, 0.5)),
      () => [1, 1],
    );
    expect([...result.value, ...result.d_x]).toEqual([9, 9, -3, -3]);
  });

  test('batch norm has the gradient of its definition', () => {
    const variables = {
      x: normal([3, 4, 5]),
      'n.gain': normal([5], 1),
      'n.shift': normal([5], 2),
      'n.mean': filled([5]),
      'n.variance': filled([5]),
    };
    const actual = evaluate(engine, variables, (v) =>
      batchNorm('n', 5).apply(v.x, { training: true, variables: v, update: () => {} }),
    );
    const expected = evaluate(engines[1][1], variables, (v) => {
      const centred = tf.sub(v.x, tf.mean(v.x, [0, 1]));
      const spread = tf.sqrt(tf.add(tf.mean(tf.square(centred), [0, 1]), 1e-5));
      return tf.add(tf.mul(tf.div(centred, spread), v['n.gain']), v['n.shift']);
    });
    for (const name of ['value', 'd_x', 'd_n.gain', 'd_n.shift'])
      expect(actual[name], name).toBeAllClose(expected[name], 2e-5);
  });

  test('batch norm tracks the mean and unbiased variance, and dropout keeps the mean', async () => {
    const [norm, x] = [batchNorm('n', 1), normal([4000, 1]).data.map((v) => 3 * v + 2)];
    const objective = (feeds, pass) => {
      const kept = dropout(0.2).apply(tf.onesLike(feeds.x), pass);
      return {
        loss: tf.mean(norm.apply(feeds.x, pass)),
        terms: { mean: tf.mean(kept), peak: tf.max(kept) },
      };
    };
    const training = bowl({
      modules: [norm],
      objective,
      epochs: 1,
      feeds: { x: [4000, 1] },
      nextBatch: (feeds) => feeds.x.set(x),
    });
    const { variables, epochs } = await train(training, { engine });
    expect([variables['n.mean'].data[0], variables['n.variance'].data[0]]).toBeAllClose(
      [0.1 * mean(x), 0.9 + 0.1 * standardDeviation(x, 1) ** 2],
      1e-5,
    );
    expect([epochs[0].losses.mean, epochs[0].losses.peak]).toBeAllClose([1, 1.25], 0.03);
  });
});

test('both engines train a network to the same losses, and leave no tensors', async () => {
  const network = sequential(
    dense('a', 6, 9),
    batchNorm('n', 9),
    relu,
    dropout(0.2),
    dense('b', 9, 3),
  );
  const training = bowl({
    modules: [network],
    objective: ({ x, y }, pass) => ({
      loss: tf.mean(crossEntropy(network.apply(x, pass), y, 0.1)),
    }),
    learningRate: (progress) => 0.05 * (1 - progress),
    epochs: 25,
    feeds: { x: [12, 6], y: [12, 3] },
    nextBatch({ x, y }) {
      x.set(normal([12, 6]).data);
      y.set(range(36).map((i) => Number(i % 9 === 0 || i % 9 === 4 || i % 9 === 8)));
    },
  });
  const before = tf.memory().numTensors;
  const [compiled, eager] = await Promise.all(
    engines.map(async ([, engine]) =>
      (await train(training, { engine })).epochs.map(({ losses }) => losses.loss),
    ),
  );
  expect(compiled).toBeAllClose(eager, 1e-4);
  expect(compiled.at(-1)).toBeLessThan(0.7 * compiled[0]);
  expect(tf.memory().numTensors).toBe(before);
});

test('the best-scoring epoch is kept, and training can stop early', async () => {
  const result = await train(
    bowl({ afterEpoch: (epoch) => ({ score: -Math.abs(epoch - 2), stop: epoch === 4 }) }),
  );
  expect([result.selectedEpoch, result.epochs.length]).toEqual([2, 4]);
  expect(result.variables).toEqual((await train(bowl({ epochs: 2 }))).variables);
});

test('a timer can abort training, and divergence is an error', async () => {
  await expect(
    train(bowl({ epochs: 1e9 }), { signal: AbortSignal.timeout(20) }),
  ).rejects.toMatchObject({ code: 'ABORTED' });
  await expect(train(bowl({ learningRate: 1e30 }))).rejects.toThrow(/loss became.*learningRate/);
  expect(() => initialiseAll([batchNorm('n', 1), batchNorm('n', 1)])).toThrow(/two layers.*n.gain/);
});
