import { argmax, distance, flatten, range } from '@shm/core';
import { envelope, stretching } from '@shm/dsp';
import { PLATE, PLATE_STATES, plateVelocity, simulatePlate } from '@shm/sim';
import { expect, test } from 'vitest';

const nominal = (state, temperature, channel = 0) =>
  flatten(
    simulatePlate({ states: [state], temperature, recordings: 1, scatter: 0 }).records.data.pick(
      0,
      channel,
      null,
    ),
  );
const { density, thickness, stiffness } = PLATE;

test('the modes tend to the plate velocity, to Kirchhoff bending, and to the shear velocity', () => {
  expect(
    plateVelocity('S0', { frequency: 1e3 }) / Math.sqrt(stiffness.along / density),
  ).toBeCloseTo(1, 6);
  const bending =
    Math.sqrt(2 * Math.PI * 10) * ((stiffness.across * thickness ** 2) / 12 / density) ** 0.25;
  expect(plateVelocity('A0', { frequency: 10, angle: Math.PI / 2 }) / bending).toBeCloseTo(1, 3);
  expect(
    plateVelocity('A0', { frequency: 1e6 }) / Math.sqrt(PLATE.shearStiffness / density),
  ).toBeCloseTo(1, 1);
});

test.each([
  ['S0', 0, 200],
  ['A0', 440, 580],
])('%s arrives at its group velocity', (mode, from, to) => {
  const [low, high] = [249e3, 251e3].map(
    (frequency) => frequency / plateVelocity(mode, { frequency }),
  );
  const middle = (PLATE.pathLength * (high - low)) / 2e3 + 10e-6;
  expect(
    Math.abs(from + argmax(envelope(nominal('healthy', 30)).subarray(from, to)) - middle * 5e6),
  ).toBeLessThan(3);
});

test('each path slows by its own 0.01-0.02% a degree', () => {
  const rates = range(3).map(
    (c) => -stretching(nominal('healthy', 0, c), nominal('healthy', 60, c)).dvv / 60,
  );
  expect([1e-4, ...rates, 2e-4].every((rate, i, all) => i === 0 || rate > 1.1 * all[i - 1])).toBe(
    true,
  );
});

test('damage grows, warming by 30 degrees outdoes it, and the two interact', () => {
  const healthy = nominal('healthy', 30);
  const changes = PLATE_STATES.map((state) => distance(nominal(state, 30), healthy));
  expect(changes).toEqual(changes.toSorted((a, b) => a - b));
  expect(distance(nominal('healthy', 60), healthy)).toBeGreaterThan(changes[11]);
  const [damaged, warm] = [nominal('D11', 30), nominal('healthy', 60)];
  expect(
    distance(
      nominal('D11', 60),
      warm.map((value, i) => value + damaged[i] - healthy[i]),
    ),
  ).toBeGreaterThan(0.2 * changes[11]);
});

test('a record does not depend on which others are asked for', () => {
  const [all, one] = [undefined, ['D3']].map(
    (states) => simulatePlate({ states, recordings: 2, seed: 4 }).records.data,
  );
  expect(flatten(one.pick(1, null, null))).toEqual(flatten(all.pick(7, null, null)));
});
