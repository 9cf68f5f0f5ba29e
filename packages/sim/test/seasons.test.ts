import { flatten, mean, range, standardDeviation } from '@shm/core';
import { welch } from '@shm/dsp';
import { expect, test } from 'vitest';
import { bladeModes, simulateSeasons } from '../src/index.js';

test('the blade follows the daily cycle as a first-order lag of three hours', () => {
  const { records, bladeTemperature } = simulateSeasons({
    firstDay: 14,
    days: 1,
    recordsPerDay: 24,
    length: 2,
    scatter: 0,
  });
  const daily = (values) =>
    [Math.cos, Math.sin].map(
      (wave) => 2 * mean(values.map((value, i) => value * wave((2 * Math.PI * i) / 24))),
    );
  const [air, blade] = [records.conditions.temperature, bladeTemperature].map(daily);
  const lag = (2 * Math.PI * 3) / 24;
  expect(Math.hypot(...air)).toBeCloseTo(5, 1);
  expect(Math.hypot(...blade) / Math.hypot(...air)).toBeCloseTo(1 / Math.hypot(1, lag), 2);
  expect(
    Math.atan2(air[0] * blade[1] - air[1] * blade[0], air[0] * blade[0] + air[1] * blade[1]),
  ).toBeCloseTo(Math.atan(lag), 2);
  expect(mean(bladeTemperature)).toBeCloseTo(11 - 12, 1);
});

test.each([15, 197])(
  'on day %i a record resonates where the blade does at its own temperature',
  (firstDay) => {
    const { records, bladeTemperature } = simulateSeasons({
      firstDay,
      days: 1,
      recordsPerDay: 1,
      length: 2 ** 18,
      channels: ['a8'],
      scatter: 0,
    });
    const expected = bladeModes({ temperature: bladeTemperature[0] })[3].frequency;
    const { frequency, power } = welch(flatten(records.data), {
      sampleRate: 1666,
      segmentLength: 4096,
    });
    const band = range(power.length).filter((k) => Math.abs(frequency[k] / expected - 1) < 0.04);
    const centre =
      mean(band.map((k) => frequency[k] * power[k] ** 2)) / mean(band.map((k) => power[k] ** 2));
    expect(centre / expected).toBeCloseTo(1, 2.5);
  },
);

test('a life made in pieces is the life made whole, and a failed sensor gives faint noise', () => {
  const options = { length: 512, seed: 2, failure: { channel: 'a4', day: 70 } };
  const whole = simulateSeasons({ ...options, firstDay: 98, days: 6 }).records;
  const piece = simulateSeasons({ ...options, firstDay: 102, days: 2 }).records;
  const skipped = whole.time.indexOf(piece.time[0]);
  expect(flatten(whole.data.lo(skipped))).toEqual(flatten(piece.data));
  expect(whole.conditions.temperature.slice(skipped)).toEqual(piece.conditions.temperature);
  const [sound, failed] = [0, 1].map((c) => standardDeviation(flatten(piece.data.pick(0, c))));
  expect(failed / sound).toBeLessThan(0.1);
});
