import { checkNumber, range } from '@shm/core';
import { batchOf, signalAt } from './batch.js';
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

function localMaxima(x: Float64Array): number[] {
  const maxima: number[] = [];
  for (let i = 1; i < x.length - 1; i++) {
    if (x[i] <= x[i - 1]) continue;
    const start = i;
    while (x[i + 1] === x[start]) i++;
    if (x[i + 1] < x[start]) maxima.push((start + i) >> 1);
  }
  return maxima;
}

function thin(peaks: readonly number[], x: Float64Array, spacing: number): number[] {
  const kept = peaks.map(() => true);
  for (const p of range(peaks.length).sort((a, b) => x[peaks[b]] - x[peaks[a]] || b - a)) {
    if (!kept[p]) continue;
    for (const step of [-1, 1])
      for (let q = p + step; Math.abs(peaks[q] - peaks[p]) < spacing; q += step) kept[q] = false;
  }
  return peaks.filter((_, p) => kept[p]);
}

/** For each sample, the lowest value between it and the last higher one. Linear, by a stack. */
function valleysBefore(x: Float64Array): Float64Array {
  const valleys = x.slice();
  const stack: number[] = [];
  for (let i = 0; i < x.length; i++) {
    while (stack.length > 0 && x[stack[stack.length - 1]] <= x[i])
      valleys[i] = Math.min(valleys[i], valleys[stack.pop() as number]);
    stack.push(i);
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
  const high = localMaxima(x).filter((index) => x[index] >= (options.height ?? -Infinity));
  const [before, after] = [valleysBefore(x), valleysBefore(x.toReversed()).reverse()];
  return (options.spacing ? thin(high, x, options.spacing) : high).flatMap((index) => {
    const base = Math.max(before[index], after[index]);
    const prominence = x[index] - base;
    if (prominence < (options.prominence ?? 0)) return [];
    const level = Math.max(x[index] - depth * prominence, base);
    const width = crossing(x, index, 1, level) - crossing(x, index, -1, level);
    return width >= (options.width ?? 0) ? [{ index, height: x[index], prominence, width }] : [];
  });
}

/**
 * Local maxima in order of position, as `scipy.signal.find_peaks`.
 * @example
 * findPeaks(power, { prominence: 0.1, spacing: 5 }).map(({ index }) => frequency[index]);
 */
export function findPeaks<I extends Input>(x: I, options: PeakOptions = {}): Each<I, Peak[]> {
  const batch = batchOf('x', x);
  return toEach<I, Peak[]>(
    batch,
    range(batch.count).map((index) => peaksOf(signalAt(batch, index), options)),
  );
}
