import { createRandom, range, toRecords } from '@shm/core';

const FREQUENCIES = { ok: 0.2, loose: 0.17, 7: 0.14, other: 0.05 };

/** Two-channel records of a tone in noise. `stretch` lowers the tones, as warmth would. */
export function tones(states, { each = 20, stretch = 1, seed = 0, length = 1024 } = {}) {
  const random = createRandom(seed);
  const labels = states.flatMap((state) => range(each).map(() => state));
  const values = labels.map((state) =>
    range(2).map(() => {
      const phase = 7 * random.uniform();
      return range(length).map(
        (t) =>
          Math.sin((2 * Math.PI * FREQUENCIES[state] * t) / stretch + phase) +
          0.5 * random.normal(),
      );
    }),
  );
  return { records: toRecords(values, { sampleRate: 100, channels: ['a', 'b'] }), labels };
}
