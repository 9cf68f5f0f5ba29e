import {
  accuracy,
  checkFiniteRecords,
  checkInteger,
  checkLayout,
  checkLength,
  columnMeans,
  correlation,
  createRandom,
  describeValue,
  encodeLabels,
  groupMeans,
  type Label,
  layoutOf,
  mean,
  pick,
  type Records,
  recordRows,
  rowOf,
  rowsOf,
  ShmError,
} from '@shm/core';
import { dtw, stretching } from '@shm/dsp';
import { channelsOf, minus } from '../waves/rows.js';
import { forestVotes } from './forest.js';

/** Records with the state of each. */
export interface LabelledRecords<L extends Label> {
  readonly records: Records;
  readonly labels: ArrayLike<L>;
}

function checkSets(sets: Readonly<Record<string, LabelledRecords<Label>>>): void {
  const [[owner, first]] = Object.entries(sets);
  for (const [name, { records, labels }] of Object.entries(sets)) {
    checkLayout(
      `${name}.records`,
      checkFiniteRecords(`${name}.records`, records),
      layoutOf(first.records),
      owner,
    );
    checkLength(
      `${name}.labels`,
      labels,
      checkInteger(`the number of ${name} records`, records.data.shape[0], 1),
      'record',
    );
  }
}

/** Looks up the rows of a state, and their mean. */
function statesOf<L extends Label>(
  name: string,
  { records, labels }: LabelledRecords<L>,
): (state: L) => { rows: Float64Array[]; mean: Float64Array } {
  const { classes, indices } = encodeLabels(labels, `${name}.labels`);
  const rows = recordRows(records);
  const means = groupMeans(rows, indices, classes.length);
  return (state) => {
    const k = classes.indexOf(state);
    if (k < 0)
      throw new ShmError(
        'NOT_ENOUGH_DATA',
        `${name} has no record of the state ${describeValue(state)}`,
      );
    return { rows: rowsOf(rows).filter((_, row) => indices[row] === k), mean: rowOf(means, k) };
  };
}

/** For each channel, the mean of `measure` over pairs of rows. */
function byChannel(
  pairs: readonly (readonly Float64Array[])[],
  length: number,
  measure: (a: Float64Array, b: Float64Array) => number,
): number[] {
  const split = pairs.map((pair) => pair.map((row) => channelsOf(row, length)));
  return split[0][0].map((_, c) => mean(split.map(([a, b]) => measure(a[c], b[c]))));
}

const distinct = <L extends Label>({ labels }: LabelledRecords<L>): L[] =>
  encodeLabels(labels).classes;

/**
 * Pairs each synthetic record with a measured one of its state. It gives, for each channel, the mean
 * correlation and the mean DTW distance for each sample. Waveforms correlate whatever the damage, so
 * see {@link residualCorrelation} too.
 * @throws `NOT_ENOUGH_DATA` if `measured` lacks a synthetic state.
 * @example
 * const synthetic = generator.generate({ temperature: 20, count: 5 });
 * const { correlation, dtw } = waveformSimilarity(synthetic, damaged);
 */
export function waveformSimilarity<L extends Label>(
  synthetic: LabelledRecords<L>,
  measured: LabelledRecords<L>,
): { correlation: number[]; dtw: number[] } {
  checkSets({ synthetic, measured });
  const { length } = layoutOf(measured.records);
  const [made, real] = [statesOf('synthetic', synthetic), statesOf('measured', measured)];
  const pairs = distinct(synthetic).flatMap((state) => {
    const { rows } = real(state);
    return made(state).rows.map((row, i) => [row, rows[i % rows.length]]);
  });
  return {
    correlation: byChannel(pairs, length, correlation),
    dtw: byChannel(pairs, length, (a, b) => dtw(a, b, { band: Math.ceil(length / 20) }) / length),
  };
}

/**
 * For each channel, how well damaged minus healthy correlates between the sets: the mean over damaged states.
 * @throws `NOT_ENOUGH_DATA` if a set lacks the healthy state, or `measured` lacks a synthetic one.
 * @example
 * const synthetic = generator.generate({ temperature: 20, count: 5 });
 * const byChannel = residualCorrelation(synthetic, damaged, 'healthy');
 */
export function residualCorrelation<L extends Label>(
  synthetic: LabelledRecords<L>,
  measured: LabelledRecords<L>,
  healthyLabel: L,
): number[] {
  checkSets({ synthetic, measured });
  const sets = [statesOf('synthetic', synthetic), statesOf('measured', measured)];
  const damaged = distinct(synthetic).filter((state) => state !== healthyLabel);
  checkInteger('the number of damaged states', damaged.length, 1);
  const pairs = damaged.map((state) =>
    sets.map((find) => minus(find(state).mean, find(healthyLabel).mean)),
  );
  return byChannel(pairs, layoutOf(measured.records).length, correlation);
}

/**
 * The accuracy of a random forest on raw waveforms, trained on one set and scored on the other.
 * @param options `trees` defaults to the paper's 200.
 * @throws `SHAPE_MISMATCH` or `SAMPLE_RATE_MISMATCH` if the sets differ in layout.
 * @example
 * const synthetic = generator.generate({ temperature: 20, count: 5 });
 * const { syntheticToMeasured } = crossClassification(synthetic, damaged, { trees: 50 });
 */
export function crossClassification<L extends Label>(
  synthetic: LabelledRecords<L>,
  measured: LabelledRecords<L>,
  options: { readonly trees?: number; readonly seed?: number } = {},
): { measuredToSynthetic: number; syntheticToMeasured: number } {
  checkSets({ synthetic, measured });
  const trees = checkInteger('trees', options.trees ?? 200, 1);
  const score = (train: LabelledRecords<L>, test: LabelledRecords<L>): number => {
    const { classes, indices } = encodeLabels(train.labels);
    return accuracy(
      test.labels,
      pick(
        classes,
        forestVotes(
          recordRows(train.records),
          indices,
          recordRows(test.records),
          trees,
          createRandom(options.seed),
        ),
      ),
    );
  };
  return {
    measuredToSynthetic: score(measured, synthetic),
    syntheticToMeasured: score(synthetic, measured),
  };
}

/**
 * For each channel, dv/v of the mean of `current` against the mean of `reference`. A generator is
 * consistent if its damaged records give the curve over temperature that the healthy ones do. dv/v
 * is a fraction, negative where waves have slowed.
 * @example
 * const [cold, warm] = [20, 40].map((temperature) => generator.generate({ temperature }).records);
 * velocityChange(cold, warm).map(Math.sign); // [-1, -1, -1]
 */
export function velocityChange(reference: Records, current: Records): number[] {
  checkLayout(
    'current',
    current,
    layoutOf(checkFiniteRecords('reference', reference)),
    'reference',
  );
  const means = [reference, current].map((records) => columnMeans(recordRows(records)));
  return byChannel([means], layoutOf(reference).length, (a, b) => stretching(a, b).dvv);
}
