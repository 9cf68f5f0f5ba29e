import { mean } from '@shm/core';
import { gaussianSmooth, hilbert } from '@shm/dsp';

/** The samples in one cycle of the signal's dominant oscillation. */
function periodOf(re: Float64Array, im: Float64Array): number {
  const turn = mean(re.map((value, i) => (i > 0 ? im[i] * re[i - 1] - value * im[i - 1] : 0)));
  const along = mean(re.map((value, i) => (i > 0 ? value * re[i - 1] + im[i] * im[i - 1] : 0)));
  return Math.min((2 * Math.PI) / Math.abs(Math.atan2(turn, along)), re.length);
}

/**
 * Changes `residual` by the gain and phase that, cycle by cycle, take `from` to `to`. Wave modes
 * slow and fade at their own rates, which one stretch cannot follow.
 */
export function transport(
  residual: Float64Array,
  from: Float64Array,
  to: Float64Array,
): Float64Array {
  const [r, a, b] = [residual, from, to].map((signal) => hilbert(signal));
  const sigma = periodOf(a.re, a.im);
  const smooth = (value: (t: number) => number): Float64Array =>
    gaussianSmooth(
      from.map((_, t) => value(t)),
      { sigma },
    );
  const power = smooth((t) => a.re[t] ** 2 + a.im[t] ** 2);
  const re = smooth((t) => b.re[t] * a.re[t] + b.im[t] * a.im[t]);
  const im = smooth((t) => b.im[t] * a.re[t] - b.re[t] * a.im[t]);
  // Where the healthy wave is too weak to tell, the residual stays as it is.
  const floor = 0.01 * mean(power) || 1;
  return residual.map((_, t) => (r.re[t] * (re[t] + floor) - r.im[t] * im[t]) / (power[t] + floor));
}
