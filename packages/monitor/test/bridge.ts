import { createRandom, range, toRecords } from '@shm/core';
import { fitMonitor, sampleFeatures } from '../src/index.js';

export const DAY = 86_400;
export const seasonal = (day) =>
  10 - 15 * Math.cos((2 * Math.PI * day) / 365) + 4 * Math.sin(2 * Math.PI * day);

/**
 * Four features on each of three channels, four times a day, with noise of 1. They bend with temperature,
 * most sharply at frost. `damage` shifts those of the last channel.
 */
export function bridge(
  from,
  to,
  { damage = () => 0, temperatureOf = seasonal, thermometer = true, seed = 0 } = {},
) {
  const days = range(4 * (to - from)).map((i) => from + (i + 0.5) / 4);
  const temperature = days.map(temperatureOf);
  const values = days.map((day, r) => {
    const random = createRandom(seed).fork(String(day));
    const t = temperature[r];
    return range(3).map((c) =>
      range(4).map(
        (k) =>
          (1 + 0.3 * k - 0.5 * c) * t +
          (k - c) * Math.max(-t, 0) +
          random.normal() +
          (c === 2 ? (-1) ** k * damage(day) : 0),
      ),
    );
  });
  return toRecords(values, {
    sampleRate: 1,
    time: days.map((day) => day * DAY),
    conditions: thermometer ? { temperature } : undefined,
  });
}

export const fitOn = (records, options = {}) =>
  fitMonitor({ healthy: { records, label: 'ok' }, features: sampleFeatures(), ...options });
