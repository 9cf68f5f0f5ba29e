import '@tensorflow/tfjs-backend-cpu';
import {
  classificationLoss,
  dann,
  fitAdapter,
  neuralAdapter,
  prototypeLoss,
  pseudoLabelLoss,
  selectionScore,
  spada,
} from '@shm/adapt';
import { accuracy, argmax, createRandom, pick, range, toMatrix } from '@shm/core';
import { eagerEngine } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { expect, test } from 'vitest';
import { assignSource, assignTarget } from '../src/neural/prototypes.js';
import { holdOutTarget } from '../src/neural/selection.js';
import { clusters, unlabelled } from './clusters.js';

tf.env().set('PROD', true);
const [source, target, fresh] = [0, 1, 2].map((seed) =>
  clusters({ each: 100, shift: seed && 0.5, seed }),
);
const data = { source, target: unlabelled(target) };

test.each([
  ['SPADA', spada],
  ['DANN', dann],
])('%s beats the same network without adaptation', async (_, method) => {
  const scores = [];
  for (const adapter of [
    method(),
    neuralAdapter({ name: 'plain', terms: [classificationLoss()] }),
  ]) {
    scores.push(accuracy(fresh.labels, (await fitAdapter(adapter, data)).predict(fresh.features)));
  }
  // The shift puts class 0 on the old boundary, so about half of it is lost without adaptation.
  expect(scores[0]).toBeGreaterThan(scores[1] + 0.1);
});

test('prototypes, gate, attention and losses follow Eq. 12-20', () => {
  const settings = {
    attentionStrength: 0.2,
    entropyGate: 0.6,
    temperature: 2,
    prototypeMomentum: 0.9,
  };
  const updates = {};
  const variables = {
    'source.prototypes': tf.tensor([
      [0, 10],
      [0, 0],
    ]),
    'source.seen': tf.tensor([[1], [0]]),
    'target.prototypes': tf.zeros([2, 2]),
    'target.seen': tf.zeros([2, 1]),
  };
  const pass = {
    training: true,
    variables,
    update: (name, value) => Object.assign(updates, { [name]: [...value.dataSync()] }),
  };
  const latent = tf.tensor([
    [120, 0],
    [3, 4],
  ]);
  // Softened, the first row is 9 to 1 and the second is even.
  const logits = tf.tensor([
    [Math.log(81), 0],
    [0, 0],
  ]);
  const batch = {
    source: { latent, logits, ...assignSource(latent, tf.eye(2), settings, pass) },
    target: { latent, logits, ...assignTarget(latent, logits, settings, pass) },
  };
  const entropy = -(0.9 * Math.log2(0.9) + 0.1 * Math.log2(0.1));
  expect(updates['source.prototypes']).toBeAllClose([12, 9, 3, 4], 1e-5);
  expect([...updates['target.prototypes'], ...updates['target.seen']]).toEqual([
    120, 0, 0, 0, 1, 0,
  ]);
  expect(batch.source.attention.dataSync()).toBeAllClose([0.8 + 0.2 * 0.8, 1], 1e-6);
  expect(batch.target.attention.dataSync()).toBeAllClose([1 - entropy, 0], 1e-6);
  const losses = [classificationLoss(), pseudoLabelLoss(1), prototypeLoss(1)].map((term) =>
    term.build({}).loss(batch).arraySync(),
  );
  expect(losses).toBeAllClose(
    [(0.96 * Math.log(82 / 81) + Math.LN2) / 2, (1 - entropy) * Math.log(82 / 81), 0.1],
    1e-6,
  );
});

test('the selection score follows Eq. 22', () => {
  const evidence = {
    probabilities: toMatrix([
      [1, 0],
      [0, 1],
      [0.5, 0.5],
    ]),
    latent: toMatrix([
      [2, 0],
      [0, 3],
      [1, 1],
    ]),
    sourcePrototypes: toMatrix([
      [5, 0],
      [0, 1],
    ]),
    targetPrototypes: toMatrix([
      [0, 7],
      [0, 0],
    ]),
  };
  expect(selectionScore({ prototypeBlend: 0.5 })(evidence)).toBeCloseTo(
    1 - 1 / 3 + (0.5 * (Math.SQRT1_2 + 1)) / 2 + (0.1 * 2) / 3,
    12,
  );
});

test('the hold-out keeps recordings whole, unless that would lose a class', () => {
  const split = (recordings) => {
    const recording = range(60).map((row) => Math.floor((row * recordings) / 60));
    const parts = holdOutTarget(
      { features: { rows: 60 }, provenance: { count: 60, recording } },
      3,
      0.4,
      createRandom(),
    );
    return parts.map((rows) => new Set(pick(recording, rows)).size);
  };
  expect(split(10)).toEqual([6, 2, 2]);
  expect(split(3)).toEqual([3, 3, 3]);
});

test('a SPADA fit is the same on both engines', async () => {
  const options = { epochs: 4, hidden: [12, 6], learningRate: 1e-3, entropyGate: 0.95 };
  const [compiled, eager] = await Promise.all(
    [undefined, eagerEngine].map((engine) => fitAdapter(spada({ ...options, engine }), data)),
  );
  const numbers = ({ trace }) =>
    trace.epochs.flatMap(({ losses, score }) => [...Object.values(losses), score]);
  expect(compiled.trace.epochs[3].losses.pseudoLabel).toBeGreaterThan(0);
  expect(numbers(compiled)).toBeAllClose(numbers(eager), 1e-3);
});

test('the seed decides the bits; the trace is plain data and changes nothing', async () => {
  const fit = (seed, snapshotEvery) =>
    fitAdapter(spada({ epochs: 9, snapshotEvery }), { ...data, seed });
  const { classifier, trace } = await fit(1, 4);
  expect((await fit(1, 0)).classifier.state).toEqual(classifier.state);
  expect((await fit(2, 4)).classifier.state).not.toEqual(classifier.state);
  expect(JSON.parse(JSON.stringify(trace))).toEqual(trace);
  expect(trace.selectedEpoch).toBe(1 + argmax(trace.epochs.map(({ score }) => score)));
  expect(new Set(trace.snapshots.map(({ epoch }) => epoch))).toEqual(
    new Set([1, 4, 8, trace.selectedEpoch]),
  );
});

test("a researcher's own loss term is trained and recorded", async () => {
  const meanGap = {
    name: 'meanGap',
    weight: 1,
    build: () => ({
      loss: (batch) =>
        tf.sum(
          tf.squaredDifference(tf.mean(batch.source.latent, 0), tf.mean(batch.target.latent, 0)),
        ),
    }),
  };
  const { trace } = await fitAdapter(
    neuralAdapter({ name: 'mine', terms: [classificationLoss(), meanGap], epochs: 60 }),
    data,
  );
  expect(trace.epochs.at(-1).losses.meanGap).toBeLessThan(trace.epochs[0].losses.meanGap / 2);
});
