import { firstNonFinite, range } from '@shm/core';
import { differentiations, gridFrequencies, type HybridDatabase } from '@shm/generative';

/** A channel of one record that says nothing about the structure. */
export interface SensorFault {
  readonly record: number;
  readonly channel: number;
  /**
   * - `missing`: the channel is absent, or all NaN.
   * - `gap`: some of it is NaN or Infinity.
   * - `dead`: it is constant, or only white noise.
   * - `stuck`: it holds one value for a tenth of the record.
   * - `clipped`: its samples pile up at the largest or smallest value.
   */
  readonly kind: 'missing' | 'gap' | 'dead' | 'stuck' | 'clipped';
}

function longestRun(signal: Float64Array): number {
  let longest = 1;
  for (let i = 1, run = 1; i < signal.length; i++) {
    run = signal[i] === signal[i - 1] ? run + 1 : 1;
    if (run > longest) longest = run;
  }
  return longest;
}

/** A coarse converter also repeats its largest value, but repeats the next one down more. */
function pilesUp(signal: Float64Array, sign: number): boolean {
  let [top, next, atTop, atNext] = [-Infinity, -Infinity, 0, 0];
  for (let i = 0; i < signal.length; i++) {
    const value = sign * signal[i];
    if (value < next) continue;
    if (value > top) [top, next, atTop, atNext] = [value, top, 1, atTop];
    else if (value === top) atTop++;
    else if (value > next) [next, atNext] = [value, 1];
    else atNext++;
  }
  return atTop >= Math.max(0.01 * signal.length, 3 * atNext + 2);
}

/** What the samples alone show to be wrong. */
export function signalFault(signal: Float64Array): SensorFault['kind'] | undefined {
  if (firstNonFinite(signal) >= 0) return signal.every(Number.isNaN) ? 'missing' : 'gap';
  const run = longestRun(signal);
  if (run === signal.length) return 'dead';
  if (run >= Math.max(0.1 * signal.length, 8)) return 'stuck';
  return pilesUp(signal, 1) || pilesUp(signal, -1) ? 'clipped' : undefined;
}

/** The spectral flatness of the signal as it was recorded: 0.56 or more for white noise, near 0 for resonances. */
export function whitenessOf(
  logs: Float32Array,
  logFrequencies: Float64Array,
  order: number,
): number {
  let [power, logPower] = [0, 0];
  for (let k = 0; k < logs.length; k++) {
    const value = 2 * (logs[k] - order * logFrequencies[k]);
    power += Math.exp(value);
    logPower += value;
  }
  return Math.exp(logPower / logs.length) / (power / logs.length);
}

/** For each channel, the whiteness above which it is dead: well past that of any record it trained on. */
export function whitenessLimits(database: HybridDatabase, draws: number): number[] {
  const { grid, layout } = database;
  const logFrequencies = gridFrequencies(grid).map(Math.log);
  const orders = range(layout.channelCount).map((c) => differentiations(layout.units?.[c]));
  const limits = orders.map(() => 0.4);
  const source = database.hybrids({ expansion: 'none' });
  for (const _ of range(draws)) {
    const { spectrum } = source.next();
    for (const [c, order] of orders.entries())
      limits[c] = Math.max(
        limits[c],
        1.25 *
          whitenessOf(spectrum.subarray(c * grid.bins, (c + 1) * grid.bins), logFrequencies, order),
      );
  }
  return limits;
}
