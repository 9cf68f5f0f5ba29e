/** How a signal goes on past its ends, by PyWavelets' names. `odd` is SciPy's padding for filters. */
export type Extension = 'zero' | 'symmetric' | 'reflect' | 'periodic' | 'odd';

/** `value` modulo `period`, never negative. */
export function wrap(value: number, period: number): number {
  return ((value % period) + period) % period;
}

function sampleAt(x: Float64Array, at: number, mode: Extension): number {
  const n = x.length;
  if (mode === 'zero') return 0;
  if (mode === 'periodic') return x[wrap(at, n)];
  if (mode === 'symmetric') return x[Math.min(wrap(at, 2 * n), wrap(-1 - at, 2 * n))];
  const mirrored = n === 1 ? x[0] : x[Math.min(wrap(at, 2 * n - 2), wrap(-at, 2 * n - 2))];
  return mode === 'reflect' ? mirrored : 2 * x[at < 0 ? 0 : n - 1] - mirrored;
}

/** `x` with `count` more samples at each end, in `room` if given. `x` may lie there itself. */
export function extend(
  x: Float64Array,
  count: number,
  mode: Extension,
  room?: Float64Array,
): Float64Array {
  const extended =
    room?.subarray(0, x.length + 2 * count) ?? new Float64Array(x.length + 2 * count);
  extended.set(x, count);
  const middle = extended.subarray(count, count + x.length);
  for (let i = 1; i <= count; i++) {
    extended[count - i] = sampleAt(middle, -i, mode);
    extended[count + x.length - 1 + i] = sampleAt(middle, x.length - 1 + i, mode);
  }
  return extended;
}
