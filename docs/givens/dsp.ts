// Values that the examples of @shm/dsp take as given. All are sampled at 1 kHz.
import { createRandom, toRecords } from '@shm/core';
import { applyFilter, butterworth, filtfilt } from '@shm/dsp';

const random = createRandom(1);
const resonator = butterworth({ order: 1, cutoff: [78, 82], sampleRate: 1000 });

/** White noise that drives a structure with one mode, at 80 Hz. */
export const force = new Float64Array(8192).map(() => random.normal());

/** The structure's response to `force`. */
export const response = applyFilter(force, resonator);

/** One record of the response at two sensors. */
export const responses = toRecords(
  [[1, -0.5].map((shape) => response.map((value) => shape * value + 1e-3 * random.normal()))],
  { sampleRate: 1000 },
);

/** A hammer's blow. */
export const blow = new Float64Array(1024).fill(0.5, 20, 23).fill(1, 21, 22);

/** The structure's response to `blow`. */
export const ringing = applyFilter(blow, resonator);

/** 1,024 samples of scattered waves. */
export const coda = filtfilt(
  force.subarray(0, 1024),
  butterworth({ order: 4, cutoff: [40, 120], sampleRate: 1000 }),
);
