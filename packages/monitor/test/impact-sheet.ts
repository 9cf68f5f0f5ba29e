import { createRandom, distance, type Records, range, toRecords } from '@shm/core';

/** A sheet with no echoes or dispersion, whose waves are far shorter than the gaps between taps. */
export const SHEET = {
  sampleRate: 1e6,
  speed: 1500,
  sensors: [
    [0, 0],
    [500, 20],
    [480, 400],
    [-10, 380],
    [250, -30],
  ],
};

/** Records of 2048 samples. Each channel starts at its own time, if `starts` gives one in samples. */
export function strikeSheet(
  positions: readonly number[][],
  seed: number,
  starts: readonly number[] = [0, 0, 0, 0, 0],
  limit: number = Infinity,
): Records {
  const random = createRandom(seed);
  const values = positions.map((position) => {
    const [moment, force] = [400 + 100 * random.uniform(), 1 + 2 * random.uniform()];
    return SHEET.sensors.map((sensor, c) => {
      const path = distance(sensor, position);
      return range(2048).map((i) => {
        const age = Math.max(i + starts[c] - moment - (1000 * path) / SHEET.speed, 0);
        const volts =
          ((10 * force) / Math.sqrt(path)) * Math.sin(0.5 * age) * Math.exp(-age / 150) +
          0.005 * random.normal();
        return 2 + Math.min(Math.max(volts, -limit), limit);
      });
    });
  });
  return toRecords(values, SHEET);
}
