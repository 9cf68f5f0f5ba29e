import { dot, flatten, mean, range, sum } from '@shm/core';
import { welch } from '@shm/dsp';
import { simulateTower, TOWER, TOWER_STATES, towerModes } from '@shm/sim';
import { expect, test } from 'vitest';

const RIGIDITY = (2.94e9 * 0.05 * 0.005 ** 3) / 12;
const flexibility = (modes: ReturnType<typeof towerModes>, floor: number): number =>
  sum(modes.map(({ frequency, shape }) => shape[floor] ** 2 / (2 * Math.PI * frequency) ** 2));

test('the tower is 1.70 m tall, and sways under a static load as clamped columns do', () => {
  expect(sum(TOWER.heights) + 4 * TOWER.plate.thickness).toBeCloseTo(1.7, 12);
  const expected = range(4).map((floor) =>
    sum(TOWER.heights.slice(0, floor + 1).map((h) => h ** 3 / (48 * RIGIDITY))),
  );
  expect(range(4).map((floor) => flexibility(towerModes(), floor))).toBeAllClose(expected, 0, 1e-9);
});

test('a loose base sways as columns on a rotational spring do', () => {
  // A guided column on a spring k: δ/P = h³/(12 EI) × (4 EI + k h) / (EI + k h).
  const spring = (3 * RIGIDITY * 0.55) / (0.4 * 0.45);
  const expected =
    ((0.4 ** 3 / (48 * RIGIDITY)) * (4 * RIGIDITY + 0.4 * spring)) / (RIGIDITY + 0.4 * spring);
  expect(flexibility(towerModes({ state: ['base'] }), 0) / expected).toBeCloseTo(1, 9);
});

test("the modes carry the tower's mass, and lie between 1 and 15 Hz", () => {
  const roof = 1190 * (0.15 ** 2 * 0.01 + 2 * 0.05 * 0.005 * 0.43);
  expect(sum(towerModes().map(({ shape }) => shape[3] ** 2))).toBeCloseTo(1 / roof, 9);
  for (const state of [...TOWER_STATES, TOWER_STATES.flat()]) {
    for (const { frequency } of towerModes({ twin: 'measured', state }))
      expect(Math.abs(frequency - 8)).toBeLessThan(7.1);
  }
});

test('the roof answers white noise with the variance of four oscillators', () => {
  const samples = flatten(
    simulateTower({
      twin: 'ideal',
      states: [[]],
      recordings: 1,
      length: 250_000,
      quantity: 'displacement',
    }).records.data.pick(0, 3, null),
  );
  const expected = sum(
    towerModes().map(
      ({ frequency, damping, shape }) =>
        ((shape[3] * shape[1]) ** 2 * (0.3 ** 2 / 15)) /
        (8 * damping * (2 * Math.PI * frequency) ** 3),
    ),
  );
  expect(dot(samples, samples) / samples.length / expected).toBeCloseTo(1, 0.7);
});

test("the twins' spectra have a cosine similarity near the paper's 0.4", () => {
  const [ideal, measured] = (['ideal', 'measured'] as const).map((twin) =>
    flatten(welch(simulateTower({ twin, seed: 100 }).records, { segmentLength: 300 }).power).map(
      Math.sqrt,
    ),
  );
  const cosines = range(ideal.length / 151).map((row) => {
    const [a, b] = [ideal, measured].map((all) => all.subarray(151 * row + 10, 151 * (row + 1)));
    return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  });
  expect(mean(cosines)).toBeCloseTo(0.4, 1);
});

test('a recording does not depend on the others, and names its nearest sensors', () => {
  const alone = simulateTower({ states: [['P3', 'base']], recordings: 1 });
  const among = simulateTower({ states: [[], ['base', 'P3']], recordings: 2 });
  expect(flatten(alone.records.data)).toEqual(flatten(among.records.data.pick(2, null, null)));
  expect([alone.labels, alone.damage]).toEqual([['base+P3'], [['P1', 'P3']]]);
  expect(() => simulateTower({ states: ['P2' as never] })).toThrow(/a list of loose joints/);
});
