import { quantile, range } from '@shm/core';
import { malformed } from './bytes.js';

const TIME_NAME =
  /^(t|(elapsed|rel(ative)?|unix|date)?[ _]?time([ _]?(stamp|vector|axis))?|elapsed|zeit|temps|tiempo|tempo|tijd|sec(ond)?s?)(?:[ _/]+(?:in )?(\S+))?$/i;
const SECONDS: readonly (readonly [RegExp, number])[] = [
  [/^(s|sec(ond)?s?|utc|)$/i, 1],
  [/^(ms|msec|millis(econds?)?)$/i, 1e-3],
  [/^([uµμ]s|[uµμ]sec|micros(econds?)?)$/i, 1e-6],
  [/^(ns|nanoseconds?)$/i, 1e-9],
  [/^min(ute)?s?$/i, 60],
  [/^(h|hrs?|hours?)$/i, 3600],
];

/** The seconds in one unit of a column with this name, or undefined if it is not a time. */
export function timeScale(name: string, unit: string = ''): number | undefined {
  const match = TIME_NAME.exec(name);
  return match
    ? SECONDS.find(([pattern]) => pattern.test(unit || (match[6] ?? '')))?.[1]
    : undefined;
}

/** The last decimal place that the times were printed to, if it is coarser than `finest`. */
function printedResolution(times: Float64Array, step: number, finest: number): number {
  const sample = times.subarray(0, 2000);
  for (let unit = 10 ** Math.ceil(Math.log10(step)); unit > finest; unit /= 10) {
    if (sample.every((t) => Math.abs(t - unit * Math.round(t / unit)) <= finest / 8)) return unit;
  }
  return finest;
}

/** The number with the fewest digits within `slack` of `value`, as a fraction of it. */
function roundest(value: number, slack: number): number {
  const candidates = range(15).map((digits) => Number(value.toPrecision(digits + 1)));
  return candidates.find((candidate) => Math.abs(candidate - value) <= slack * value) ?? value;
}

/**
 * The sample rate of evenly spaced `times`, in Hz; undefined for a single time. Steps may differ
 * by 1%, or by the rounding of the printed times.
 */
export function rateOf(
  times: Float64Array,
  secondsPerUnit: number,
  place: (index: number) => string,
): number | undefined {
  const last = times.length - 1;
  if (last < 1) return undefined;
  const uneven = (index: number, detail: string): Error =>
    malformed(`its time column is uneven at ${place(index)}: ${detail}; fill the gap or resample`);
  const missing = times.findIndex((t) => !Number.isFinite(t));
  if (missing >= 0) throw uneven(missing, 'the time is missing');

  const step = quantile(
    times.subarray(1, 2001).map((t, i) => t - times[i]),
    0.5,
  );
  const largest = Math.max(Math.abs(times[0]), Math.abs(times[last]));
  const single =
    times.subarray(0, 2000).every((t) => Math.fround(t) === t) && !Number.isInteger(step);
  const noise = Math.max(largest * (single ? 2 ** -22 : 2 ** -49), Math.abs(step) * 1e-9);
  const resolution = step > 0 ? printedResolution(times, step, noise) : 0;
  // Rounding as coarse as half a step cannot be told from a lost sample.
  const rounding = resolution < 0.51 * step ? resolution : noise;
  const tolerance = Math.max(0.01 * step, 1.01 * rounding);
  const shown = (value: number): number => Number(value.toPrecision(6));
  for (let i = 1; i <= last; i++) {
    const gap = times[i] - times[i - 1];
    if (!(gap > 0) || Math.abs(gap - step) > tolerance)
      throw uneven(i, `a step of ${shown(gap)} among steps of ${shown(step)}`);
  }
  const span = times[last] - times[0];
  let worst = 0;
  for (let i = 1; i < last; i++) {
    const drift = Math.abs(times[i] - times[0] - (span * i) / last);
    if (drift > Math.max(1.01 * rounding, 0.1 * step)) throw uneven(i, 'the sample rate changes');
    worst = Math.max(worst, drift);
  }
  return roundest(last / span / secondsPerUnit, Math.max(2 * worst, noise) / span);
}

/** The sample rate for a time step in seconds, less the rounding of the division; undefined for no step. */
export function rateOfStep(step: number | undefined): number | undefined {
  return step && step > 0 && step < Infinity ? Number((1 / step).toPrecision(14)) : undefined;
}
