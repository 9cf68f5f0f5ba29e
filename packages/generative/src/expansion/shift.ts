import { argmin, range } from '@shm/core';
import { gaussianSmooth } from '@shm/dsp';
import type { Example } from './examples.js';
import { gridFrequencies, type SpectrumGrid } from './spectra.js';

/** The mean log spectrum of each channel. */
export type Profile = readonly Float64Array[];

/** How one profile turns into another, at each bin of the first. Shifts add up. */
export interface Shift {
  /** The log of the factor by which the frequency moves. All channels share it, as they share their resonances. */
  readonly stretch: Float64Array;
  /** The change of log magnitude that is left, by channel. */
  readonly gain: Profile;
}

/** Stretches are searched in these steps, up to a factor of 1.5 either way. */
const [STEP, STEPS] = [0.004, 100];
/** The price of changing the stretch by one step between bins, against a squared misfit in log magnitude. */
const ROUGHNESS = 0.03;
const LARGEST_CHANGE = 4;

export function profileOf(examples: readonly Example[], bins: number): Profile {
  const total = new Float64Array(examples[0].spectrum.length);
  for (const { spectrum } of examples)
    for (let i = 0; i < total.length; i++) total[i] += spectrum[i] / examples.length;
  return range(total.length / bins).map((channel) =>
    total.subarray(channel * bins, (channel + 1) * bins),
  );
}

/** The value at a fractional index; past either end, the end's. */
function valueAt(values: Float64Array, position: number): number {
  const inside = Math.min(Math.max(position, 0), values.length - 1);
  const below = Math.min(Math.floor(inside), values.length - 2);
  return values[below] + (inside - below) * (values[below + 1] - values[below]);
}

/** How far each bin stands above its surroundings. Troughs are left out: noise fills them, and each channel has its own. */
function relief(profile: Profile): Profile {
  return profile.map((logs) => {
    const surroundings = gaussianSmooth(logs, { sigma: logs.length / 20 });
    return logs.map((value, k) => Math.max(value - surroundings[k], 0));
  });
}

/** The cheapest path through `costs[bin][step]` that changes its step slowly (Viterbi). */
function smoothestPath(costs: readonly number[][]): number[] {
  let totals = costs[0];
  const origins = costs.slice(1).map((row) => {
    const previous = totals;
    const price = (from: number, to: number): number =>
      previous[from] + ROUGHNESS * (from - to) ** 2;
    const best = row.map((_, to) => {
      let chosen = to;
      for (
        let from = Math.max(to - LARGEST_CHANGE, 0);
        from <= Math.min(to + LARGEST_CHANGE, row.length - 1);
        from++
      )
        if (price(from, to) < price(chosen, to)) chosen = from;
      return chosen;
    });
    totals = row.map((cost, to) => cost + price(best[to], to));
    return best;
  });
  const path = [argmin(totals)];
  for (const best of origins.reverse()) path.unshift(best[path[0]]);
  return path;
}

/** The fractional bin of a frequency in Hz. */
export function binOf({ low, high, bins }: SpectrumGrid, frequency: number): number {
  return ((frequency - low) * (bins - 1)) / (high - low);
}

/** Finds the smooth warp of the frequency axis that takes the peaks of `from` to those of `to`. */
export function fitShift(from: Profile, to: Profile, grid: SpectrumGrid): Shift {
  const frequencies = gridFrequencies(grid);
  const [before, after] = [relief(from), relief(to)];
  const costs = Array.from(frequencies, (frequency, k) =>
    range(2 * STEPS + 1).map((step) => {
      const position = binOf(grid, frequency * Math.exp(STEP * (step - STEPS)));
      let misfit = 0;
      for (let c = 0; c < before.length; c++)
        misfit += (before[c][k] - valueAt(after[c], position)) ** 2;
      // Where nothing tells stretches apart, the smallest wins.
      return (4 * misfit) / before.length + 1e-6 * (step - STEPS) ** 2;
    }),
  );
  const stretch = gaussianSmooth(
    smoothestPath(costs).map((step) => STEP * (step - STEPS)),
    { sigma: 1 },
  );
  const gain = from.map((logs, c) =>
    logs.map(
      (value, k) => valueAt(to[c], binOf(grid, frequencies[k] * Math.exp(stretch[k]))) - value,
    ),
  );
  return { stretch, gain };
}
