import { range } from '@shm/core';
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

/** All that the checks need, from one pass. */
function survey(
  signal: Float64Array,
): Record<'total' | 'longestRun' | 'top' | 'bottom' | 'atExtreme', number> {
  let top = signal[0];
  let bottom = top;
  let total = top;
  let atTop = 1;
  let atBottom = 1;
  let longestRun = 1;
  for (let i = 1, run = 1; i < signal.length; i++) {
    const value = signal[i];
    total += value;
    run = value === signal[i - 1] ? run + 1 : 1;
    if (run > longestRun) longestRun = run;
    if (value >= top) {
      atTop = value === top ? atTop + 1 : 1;
      top = value;
    }
    if (value <= bottom) {
      atBottom = value === bottom ? atBottom + 1 : 1;
      bottom = value;
    }
  }
  return { total, longestRun, top, bottom, atExtreme: Math.max(atTop, atBottom) };
}

/** A coarse converter also repeats its extreme value, but repeats the next one more. */
function pilesUp(signal: Float64Array, extreme: number, fewest: number): boolean {
  const depths = signal.map((value) => Math.abs(value - extreme)).sort();
  const atExtreme = depths.lastIndexOf(0) + 1;
  const atNext = depths.lastIndexOf(depths[atExtreme]) + 1 - atExtreme;
  return atExtreme >= Math.max(fewest, 3 * atNext + 2);
}

/** What the samples alone show to be wrong. */
export function signalFault(signal: Float64Array): SensorFault['kind'] | undefined {
  const { total, longestRun, top, bottom, atExtreme } = survey(signal);
  if (!Number.isFinite(total)) return signal.every(Number.isNaN) ? 'missing' : 'gap';
  if (top === bottom) return 'dead';
  if (longestRun >= Math.max(0.1 * signal.length, 8)) return 'stuck';
  const fewest = Math.max(0.01 * signal.length, 5);
  return atExtreme >= fewest && [top, bottom].some((extreme) => pilesUp(signal, extreme, fewest))
    ? 'clipped'
    : undefined;
}

/** The spectral flatness of the signal as it was recorded: 0.56 or more for white noise, near 0 for resonances. */
export function whitenessOf(
  logs: Float32Array,
  logFrequencies: Float64Array,
  order: number,
): number {
  let power = 0;
  let logPower = 0;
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
