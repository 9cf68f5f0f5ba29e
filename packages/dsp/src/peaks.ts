import { checkNumber, pick, range } from '@shm/core';
import { batchOf } from './batch.js';
import { type Each, type Input, toEach } from './results.js';

/** Least values that a peak must have. Distances count samples. */
export interface PeakOptions {
  readonly height?: number;
  /** Of two peaks closer than this, the lower goes. */
  readonly spacing?: number;
  readonly prominence?: number;
  readonly width?: number;
  /** Width is measured this share of the prominence below the top. Default 0.5. */
  readonly relativeHeight?: number;
}

/** A local maximum. A flat top counts once, at its middle. */
export interface Peak {
  readonly index: number;
  readonly height: number;
  /** How far it stands above the higher of the two valleys that part it from higher ground. */
  readonly prominence: number;
  readonly width: number;
}

/** The local maxima in order, and the lowest value before each and after the last. */
function landscapeOf(x: Float64Array): { tops: Int32Array; dips: Float64Array } {
  // Noise turns at random, so the turns are listed without a branch to mispredict.
  const turns = new Int32Array(x.length + 1);
  let count = 1;
  for (let i = 1, rising = 0; i < x.length; i++) {
    const turned = (+(x[i] > x[i - 1]) & ~rising) | (+(x[i] < x[i - 1]) & rising);
    turns[count] = i - 1;
    count += turned;
    rising ^= turned;
  }
  turns[count] = x.length - 1;
  const tops = new Int32Array((count - 1) >> 1);
  const dips = new Float64Array(tops.length + 1);
  for (let p = 0; p < tops.length; p++) {
    const end = turns[2 * p + 2];
    let start = end;
    while (x[start - 1] === x[end]) start--;
    tops[p] = (start + end) >> 1;
    dips[p] = x[turns[2 * p + 1]];
  }
  dips[tops.length] = x[turns[2 * tops.length + 1]];
  return { tops, dips };
}

/** Of the places in `all` that `places` lists, those that no higher peak is close to. */
function thin(
  places: readonly number[],
  all: Int32Array,
  x: Float64Array,
  spacing: number,
): number[] {
  const peaks = pick(all, places);
  const kept = peaks.map(() => true);
  for (const p of range(peaks.length).sort((a, b) => x[peaks[b]] - x[peaks[a]] || b - a)) {
    if (!kept[p]) continue;
    for (const step of [-1, 1])
      for (let q = p + step; Math.abs(peaks[q] - peaks[p]) < spacing; q += step) kept[q] = false;
  }
  return places.filter((_, p) => kept[p]);
}

/** For each peak, the lowest value between it and the last higher one, going by `step`. Linear, by a stack. */
function valleysBehind(
  x: Float64Array,
  tops: Int32Array,
  dips: Float64Array,
  step: 1 | -1,
): Float64Array {
  const valleys = new Float64Array(tops.length);
  const stack = new Int32Array(tops.length);
  for (let p = step > 0 ? 0 : tops.length - 1, depth = 0; p >= 0 && p < tops.length; p += step) {
    const top = x[tops[p]];
    let lowest = dips[step > 0 ? p : p + 1];
    while (depth > 0 && x[tops[stack[depth - 1]]] <= top)
      lowest = Math.min(lowest, valleys[stack[--depth]]);
    valleys[p] = lowest;
    stack[depth++] = p;
  }
  return valleys;
}

/** Where `x` first falls to `level` on the way from `start` in direction `step`; NaN if it never does. */
export function crossing(x: Float64Array, start: number, step: 1 | -1, level: number): number {
  let i = start;
  while (x[i] > level) i += step;
  return i === start ? i : i - (step * (level - x[i])) / (x[i - step] - x[i]);
}

export function peaksOf(x: Float64Array, options: PeakOptions): Peak[] {
  for (const name of ['height', 'spacing', 'prominence', 'width'] as const)
    checkNumber(name, options[name] ?? 0);
  const depth = checkNumber('relativeHeight', options.relativeHeight ?? 0.5, 0, 1);
  const { height = -Infinity, spacing, prominence: least = 0, width: narrowest = 0 } = options;
  const { tops: all, dips } = landscapeOf(x);
  const [before, after] = [valleysBehind(x, all, dips, 1), valleysBehind(x, all, dips, -1)];
  const kept = spacing
    ? thin(
        range(all.length).filter((p) => x[all[p]] >= height),
        all,
        x,
        spacing,
      )
    : undefined;
  const peaks: Peak[] = [];
  for (let k = 0; k < (kept ?? all).length; k++) {
    const p = kept ? kept[k] : k;
    const index = all[p];
    const base = Math.max(before[p], after[p]);
    const prominence = x[index] - base;
    if (prominence < least || x[index] < height) continue;
    const level = Math.max(x[index] - depth * prominence, base);
    const width = crossing(x, index, 1, level) - crossing(x, index, -1, level);
    if (width >= narrowest) peaks.push({ index, height: x[index], prominence, width });
  }
  return peaks;
}

/**
 * Local maxima in order of position, as `scipy.signal.find_peaks`.
 *
 * @throws `NON_FINITE` for NaN or Infinity.
 * @example
 * findPeaks([0, 3, 0, 1, 0, 2, 0], { prominence: 2 }).map(({ index }) => index); // [1, 5]
 */
export function findPeaks<I extends Input>(x: I, options: PeakOptions = {}): Each<I, Peak[]> {
  const batch = batchOf('x', x);
  return toEach<I, Peak[]>(
    batch,
    range(batch.count).map((index) => peaksOf(batch.peek(index), options)),
  );
}
