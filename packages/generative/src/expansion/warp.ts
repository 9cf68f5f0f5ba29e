import type { Random } from '@shm/core';
import { binOf } from './shift.js';
import { gridFrequencies, type SpectrumGrid } from './spectra.js';

const KNOTS = 6;

/** `total += size × values`. */
export function addScaled(total: Float64Array, values: Float64Array, size: number): void {
  for (let k = 0; k < total.length; k++) total[k] += size * values[k];
}

/** Adds a random curve, straight between a few knots, that wanders by about `size`. */
export function addWander(total: Float64Array, size: number, random: Random): void {
  const span = total.length / (KNOTS - 1);
  for (let knot = 1, k = 0, left = size * random.normal(); knot < KNOTS; knot++) {
    const right = size * random.normal();
    const slope = (right - left) / span;
    for (const end = Math.min(knot * span, total.length); k < end; k++)
      total[k] += right - slope * (end - k);
    left = right;
  }
}

/** Moves spectra along the frequency axis. Stretches are logs, given at each bin of the healthy model. */
export class Warp {
  /** For each bin of the result, the bin of the healthy model that lands there. */
  readonly origins: Int32Array;
  /** For each bin of the result, the bin of the moved spectrum. Whole bins keep its roughness. */
  readonly picks: Int32Array;
  private readonly grid: SpectrumGrid;
  private readonly frequencies: Float64Array;
  private readonly landings: Float64Array;

  constructor(grid: SpectrumGrid) {
    this.grid = grid;
    this.frequencies = gridFrequencies(grid);
    this.origins = new Int32Array(grid.bins);
    this.picks = new Int32Array(grid.bins);
    this.landings = new Float64Array(grid.bins);
  }

  /** Plans the move of a spectrum whose own stretch is `from` to the stretch `to`. */
  plan(from: Float64Array, to: Float64Array): void {
    const { grid, frequencies, landings, origins, picks } = this;
    const last = grid.bins - 1;
    for (let k = 0; k <= last; k++) landings[k] = binOf(grid, frequencies[k] * factorOf(to[k]));
    const [low, high] = [2, Math.ceil(grid.bins / 12)];
    const step = (grid.high - grid.low) / last;
    for (let k = 0, j = 0; k <= last; k++) {
      while (j < last && landings[j] + landings[j + 1] < 2 * k) j++;
      origins[k] = j;
      const pick = Math.floor(k + 0.5 + (frequencies[k] * (factorOf(from[j] - to[j]) - 1)) / step);
      // Past either end its last few bins repeat: a mirror would bring back resonances.
      picks[k] = pick < 0 ? -pick % low : pick > last ? last - ((pick - last) % high) : pick;
    }
  }
}

/** `exp`, to the accuracy that a stretch needs, at a fraction of the cost. */
function factorOf(x: number): number {
  return 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x / 24)));
}
