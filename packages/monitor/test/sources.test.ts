import { sourceOnly } from '@shm/adapt';
import { accuracy, layoutOf } from '@shm/core';
import {
  decodeMonitor,
  encodeMonitor,
  fitMonitor,
  scatteringFeatures,
  spadaTrial,
} from '@shm/monitor';
import { expect, test } from 'vitest';
import { tones } from './tones.js';

const STATES = ['ok', 'loose'];
const at = (stretch, seed) => tones(STATES, { stretch, seed, length: 256 });

test('several sources cover the conditions between them', async () => {
  const monitor = await fitMonitor({ source: [at(0.94, 0), at(1.06, 1)], adapter: sourceOnly() });
  const { records, labels } = at(1.05, 2);
  expect(accuracy(labels, monitor.predict(records).labels)).toBe(1);
  await expect(fitMonitor({ source: [at(1, 0), tones(STATES)] })).rejects.toThrow(
    /source\[1\].records has a length/,
  );
});

test('the evidence for the choice is saved', async () => {
  const { records } = tones(['loose'], { length: 256, seed: 1 });
  const { evidence } = decodeMonitor(
    encodeMonitor(await fitMonitor({ source: at(1, 0), target: { records } })),
  );
  expect(evidence).toMatchObject({ chosen: 'some classes', shares: [0, 1] });
});

test('the strongest column is described by the frequency of the tone', () => {
  const { records } = tones(['ok'], { each: 1 });
  const features = scatteringFeatures({ J: 6 });
  const [{ data }, origins] = [features.extract(records), features.describe(layoutOf(records))];
  expect(origins).toHaveLength(data.length);
  expect(origins[data.indexOf(Math.max(...data))].frequency).toBeCloseTo(20, -0.5);
});

test('a SPADA trial spends its budget, and depends on the trial alone', async () => {
  const run = spadaTrial({ source: at(1, 0), target: { records: at(1.02, 1).records } });
  const trial = { configuration: { epochs: 30, J: 15, Q: 1 }, seed: 1, budget: 0.1 };
  const first = await run(trial);
  expect(first.epoch).toBeLessThanOrEqual(3);
  expect(await run({ ...trial, seed: 2 })).not.toEqual(first);
  expect(await run(trial)).toEqual(first);
});
