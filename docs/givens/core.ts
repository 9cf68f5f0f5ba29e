// Values that the examples of every package take as given.
import { createRandom, range, toMatrix, toRecords } from '@shm/core';

const random = createRandom(1);
const tone = (hertz: number): number[] =>
  range(1024).map((i) => Math.sin((2 * Math.PI * hertz * i) / 1000) + 0.1 * random.normal());

/** 1,024 samples of a noisy 50 Hz tone, at 1 kHz. */
export const signal = Float64Array.from(tone(50));

/** The state in each of `records`, and in each row of `features`. */
export const labels = range(24).map((i) => (i % 2 ? 'cracked' : 'healthy'));

/** 24 records of the channels `root` and `tip`, each of 1,024 samples at 1 kHz. */
export const records = toRecords(
  labels.map((label) => [50, 120].map((hertz) => tone(label === 'cracked' ? 0.8 * hertz : hertz))),
  { sampleRate: 1000, channels: ['root', 'tip'] },
);

/** 24 rows of 4 features. */
export const features = toMatrix(
  labels.map((label) => range(4).map(() => random.normal() + (label === 'cracked' ? 3 : 0))),
);
