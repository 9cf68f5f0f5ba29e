/** How a signal goes on past its ends, by PyWavelets' names. `odd` is SciPy's padding for filters. */
export type Extension = 'zero' | 'symmetric' | 'reflect' | 'periodic' | 'odd';

/** `value` modulo `period`, never negative. */
export function wrap(value: number, period: number): number {
  return ((value % period) + period) % period;
}

function sampleAt(x: Float64Array, at: number, mode: Exclude<Extension, 'zero'>): number {
  const n = x.length;
  if (mode === 'periodic') return x[wrap(at, n)];
  const skipped = mode === 'symmetric' ? 0 : 1;
  let inside = at < 0 ? skipped - 1 - at : 2 * n - 1 - skipped - at;
  if (inside < 0 || inside >= n) {
    const period = 2 * (n - skipped) || 1;
    inside = Math.min(wrap(at, period), wrap(skipped - 1 - at, period));
  }
  return mode === 'odd' ? 2 * x[at < 0 ? 0 : n - 1] - x[inside] : x[inside];
}

/** Fills `target` with `x` from sample `start` on, which may lie before or past it. */
export function readExtended(
  x: Float64Array,
  start: number,
  target: Float64Array,
  mode: Extension,
): Float64Array {
  const { length } = target;
  const from = Math.min(Math.max(-start, 0), length);
  const to = Math.max(Math.min(x.length - start, length), from);
  if (to > from) target.set(x.subarray(start + from, start + to), from);
  if (mode === 'zero') return target.fill(0, 0, from).fill(0, to);
  for (let i = 0; i < from; i++) target[i] = sampleAt(x, start + i, mode);
  for (let i = to; i < length; i++) target[i] = sampleAt(x, start + i, mode);
  return target;
}

/** `x` with `count` more samples at each end. */
export const extend = (x: Float64Array, count: number, mode: Extension): Float64Array =>
  readExtended(x, -count, new Float64Array(x.length + 2 * count), mode);
