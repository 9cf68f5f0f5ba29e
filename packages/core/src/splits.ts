import { checkLength, checkNumber } from './checks.js';
import type { Label } from './labels.js';
import { groupBy, pick, range } from './lists.js';
import { createRandom, type Random } from './random.js';
import { isRecords, type Records } from './records.js';
import { sum } from './statistics.js';

/** Where rows came from: all that a split needs to keep related rows together. */
export interface Provenance {
  readonly count: number;
  /** Without it, every row is its own recording. */
  readonly recording?: readonly Label[];
  /** Start times in seconds. Without them, rows are taken to be in time order. */
  readonly time?: readonly number[];
  /** The length of a row in seconds, to tell which rows overlap. */
  readonly duration?: number;
}

/**
 * The {@link Provenance} of `records`.
 * @example
 * provenanceOf(records).duration; // 1.024
 */
export function provenanceOf({ data, sampleRate, recording, time }: Records): Provenance {
  return { count: data.shape[0], recording, time, duration: data.shape[2] / sampleRate };
}

/**
 * The provenance of the rows at `indices`.
 * @example
 * const { train } = splitByRecording(records);
 * const inner = splitByRecording(selectProvenance(provenanceOf(records), train));
 */
export function selectProvenance(
  { recording, time, duration }: Provenance,
  indices: readonly number[],
): Provenance {
  return {
    count: indices.length,
    recording: recording && pick(recording, indices),
    time: time && pick(time, indices),
    duration,
  };
}

/** Row indices, ascending. */
export interface Split {
  readonly train: number[];
  readonly test: number[];
}

/** Options of a two-way split. */
export interface SplitOptions {
  /** Default 0.3. */
  readonly testFraction?: number;
  readonly seed?: number;
}

/** Cuts a list into runs by share. Each run gets an item while they last, earlier runs first. */
function divide<T>(items: readonly T[], shares: readonly number[]): T[][] {
  let start = 0;
  return shares.map((share, part) => {
    const later = shares.slice(part + 1).filter((other) => other > 0).length;
    const ideal = Math.round((items.length * sum(shares.slice(0, part + 1))) / sum(shares));
    const end = share === 0 ? start : Math.max(start + 1, Math.min(ideal, items.length - later));
    const run = items.slice(start, end);
    start = end;
    return run;
  });
}

/** Blocks of time, less the rows that share samples with an earlier block. */
function timeBlocks(
  rows: readonly number[],
  { time, duration }: Provenance,
  shares: readonly number[],
): number[][] {
  if (!time) return divide(rows, shares);
  let free = -Infinity;
  return divide(
    rows.toSorted((a, b) => time[a] - time[b]),
    shares,
  ).map((block) => {
    const kept = block.filter((row) => time[row] >= free);
    // Rounding in start times must not make windows that only touch look overlapped.
    if (kept.length > 0) free = time[kept[kept.length - 1]] + (duration ?? 0) * 0.9999;
    return kept;
  });
}

/** The part of each row, or -1. */
function assignParts(
  provenance: Provenance,
  labels: ArrayLike<Label> | undefined,
  shares: readonly number[],
  random: Random,
): Int32Array {
  const { count, recording } = provenance;
  if (labels) checkLength('labels', labels, count, 'record');
  const labelOf = (row: number): Label => labels?.[row] ?? 0;
  const parts = new Int32Array(count).fill(-1);
  const assign = (runs: readonly (readonly number[])[]): void => {
    for (const [part, rows] of runs.entries()) for (const row of rows) parts[row] = part;
  };
  // A recording goes where its first row does.
  const members = recording && groupBy(range(count), (row) => recording[row]);
  const leaders = members ? Array.from(members.values(), ([first]) => first) : range(count);
  const rowsWith = (leader: number): number[] => members?.get(recording?.[leader] ?? 0) ?? [leader];
  for (const group of groupBy(leaders, labelOf).values()) {
    if (group.length === 1) {
      for (const rows of groupBy(rowsWith(group[0]), labelOf).values())
        assign(timeBlocks(rows, provenance, shares));
      continue;
    }
    assign(divide(random.shuffled(group), shares));
    if (members)
      for (const leader of group) for (const row of rowsWith(leader)) parts[row] = parts[leader];
  }
  return parts;
}

function rowsWhere(parts: Int32Array, holds: (part: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < parts.length; row++)
    if (parts[row] >= 0 && holds(parts[row])) rows.push(row);
  return rows;
}

/**
 * Divides rows into parts of the given shares, class by class. A recording stays in one part,
 * unless it is its class's only one: then it is cut into blocks of time. Each part lists its rows
 * in ascending order. A row that overlaps an earlier block is in no part.
 * @example
 * const shares = [0.6, 0.2, 0.2];
 * const [train, validation, test] = partition(provenanceOf(records), labels, shares, createRandom(1));
 */
export function partition(
  provenance: Provenance,
  labels: ArrayLike<Label> | undefined,
  shares: readonly number[],
  random: Random,
): number[][] {
  const parts = assignParts(provenance, labels, shares, random);
  return shares.map((_, part) => rowsWhere(parts, (own) => own === part));
}

/**
 * Splits so that the windows of one recording stay on one side. With `labels` it is stratified, and
 * a class that has one recording gives its last block of time to the test side. Windows of that
 * block which overlap the training side are left out.
 * @example
 * const windows = windowRecords(records, { length: 256 });
 * const { train, test } = splitByRecording(windows, { labels: pick(labels, windows.parent), seed: 1 });
 */
export function splitByRecording(
  records: Records | Provenance,
  options: SplitOptions & { readonly labels?: ArrayLike<Label> } = {},
): Split {
  const fraction = checkNumber('testFraction', options.testFraction ?? 0.3, 0, 1);
  const provenance = isRecords(records) ? provenanceOf(records) : records;
  const [train, test] = partition(
    provenance,
    options.labels,
    [1 - fraction, fraction],
    createRandom(options.seed),
  );
  return { train, test };
}

/**
 * Splits independent rows so that each class keeps its share. Windows need
 * {@link splitByRecording}.
 * @example
 * splitStratified(labels, { testFraction: 0.25, seed: 1 }).test.length; // 6
 */
export function splitStratified(labels: ArrayLike<Label>, options: SplitOptions = {}): Split {
  return splitByRecording({ count: labels.length }, { ...options, labels });
}

/**
 * Cross-validation splits by the rules of {@link splitByRecording}. Empty folds are left out.
 * @example
 * const folds = foldsByRecording(provenanceOf(records), labels, 4, createRandom(1));
 * folds.map(({ test }) => test.length); // [6, 6, 6, 6]
 */
export function foldsByRecording(
  provenance: Provenance,
  labels: ArrayLike<Label> | undefined,
  folds: number,
  random: Random,
): Split[] {
  const parts = assignParts(
    provenance,
    labels,
    range(folds).map(() => 1),
    random,
  );
  return range(folds)
    .map((fold) => ({
      test: rowsWhere(parts, (part) => part === fold),
      train: rowsWhere(parts, (part) => part !== fold),
    }))
    .filter(({ train, test }) => train.length > 0 && test.length > 0);
}
