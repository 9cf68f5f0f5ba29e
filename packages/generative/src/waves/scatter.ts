import { dot, type Matrix, type Random, range, rowsOf } from '@shm/core';
import { irfft, rfft } from '@shm/dsp';
import { channelsOf, mapChannels } from './rows.js';

/** How repeats of one measurement differ. */
export type Scatter = {
  /** `[record][channel]`: its gain, delay and stretch against the mean. */
  readonly changes: readonly (readonly (readonly number[])[])[];
  /** For each channel, the amplitude spectrum of what those leave. */
  readonly noise: readonly Float64Array[];
};

/** What a small gain, delay and stretch add to `signal`, made orthogonal. */
function directionsOf(signal: Float64Array): Float64Array[] {
  const slope = signal.map((value, i) => (signal[i + 1] ?? value) - (signal[i - 1] ?? value));
  const directions = [signal, slope, slope.map((value, i) => (value * i) / signal.length)];
  for (const i of [1, 2]) {
    for (const earlier of directions.slice(0, i)) {
      const share = shareOf(directions[i], earlier);
      directions[i] = directions[i].map((value, t) => value - share * earlier[t]);
    }
  }
  return directions;
}

const shareOf = (signal: Float64Array, direction: Float64Array): number =>
  dot(signal, direction) / (dot(direction, direction) || 1);

function addChanges(
  signal: Float64Array,
  directions: readonly Float64Array[],
  amounts: readonly number[],
): Float64Array {
  return signal.map(
    (value, t) =>
      value +
      amounts[0] * directions[0][t] +
      amounts[1] * directions[1][t] +
      amounts[2] * directions[2][t],
  );
}

export function fitScatter(rows: Matrix, mean: Float64Array, length: number): Scatter {
  const centres = channelsOf(mean, length);
  const directions = centres.map(directionsOf);
  const power = centres.map(() => new Float64Array(Math.floor(length / 2) + 1));
  const changes = rowsOf(rows).map((row) =>
    channelsOf(row, length).map((signal, c) => {
      const amounts = directions[c].map(
        (direction) => shareOf(signal, direction) - shareOf(centres[c], direction),
      );
      const explained = addChanges(centres[c], directions[c], amounts);
      const { re, im } = rfft(signal.map((value, t) => value - explained[t]));
      for (const k of range(re.length))
        power[c][k] += (re[k] ** 2 + im[k] ** 2) / Math.max(rows.rows - 1, 1);
      return amounts;
    }),
  );
  return { changes, noise: power.map((spectrum) => spectrum.map(Math.sqrt)) };
}

/** A new repeat of `row`: one measured record's gain, delay and stretch, and fresh noise. */
export function addScatter(
  row: Float64Array,
  { changes, noise }: Scatter,
  length: number,
  random: Random,
): Float64Array {
  const change = changes[random.integer(changes.length)];
  return mapChannels(row, length, (signal, c) => {
    const [re, im] = range(2).map(() =>
      noise[c].map((size) => size * random.normal() * Math.SQRT1_2),
    );
    const hiss = irfft({ re, im }, { length });
    return addChanges(signal, directionsOf(signal), change[c]).map((value, t) => value + hiss[t]);
  });
}
