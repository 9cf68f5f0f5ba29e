import {
  checkFiniteRecords,
  checkLabel,
  checkLayout,
  checkLength,
  checkNumber,
  columnMeans,
  encodeLabels,
  type FitOptions,
  groupBy,
  invalidArgument,
  type Label,
  layoutOf,
  type Matrix,
  mean,
  pick,
  type RecordLayout,
  type Records,
  range,
  recordRows,
  ShmError,
  selectRows,
  stackRows,
} from '@shm/core';

/** What a generator learns from. All records need `conditions.temperature`. */
export interface GeneratorData<L extends Label> extends FitOptions {
  /** At two or more temperatures, which set the range of generation. */
  readonly healthy: { readonly records: Records; readonly label: L };
  /** Every damaged state, at one temperature. Records with the healthy label count as healthy. */
  readonly damaged: { readonly records: Records; readonly labels: ArrayLike<L> };
}

/** Healthy records of about one temperature, a row for each. */
export interface Level {
  readonly temperature: number;
  readonly rows: Matrix;
  readonly mean: Float64Array;
}

/** {@link GeneratorData}, checked and grouped. */
export interface Measurements<L extends Label> {
  readonly layout: RecordLayout;
  /** The healthy label comes first. */
  readonly classes: readonly L[];
  /** From cold to warm. */
  readonly levels: readonly Level[];
  readonly range: readonly [number, number];
  /** The temperature of the damaged records. */
  readonly baseline: number;
  /** The rows of each class after the first. */
  readonly damaged: readonly Matrix[];
}

/** Temperatures closer than this share of the range are one level. */
const LEVEL_WIDTH = 1 / 30;

function temperaturesOf(name: string, records: Records): number[] {
  const values = checkFiniteRecords(name, records).conditions?.temperature;
  if (!values)
    throw invalidArgument(
      `${name}.conditions.temperature`,
      values,
      'a temperature for each record',
    );
  return values.map((value, i) => checkNumber(`${name}.conditions.temperature[${i}]`, value));
}

function spanOf(values: readonly number[]): [number, number] {
  const sorted = values.toSorted((a, b) => a - b);
  return [sorted[0], sorted[sorted.length - 1]];
}

function levelsOf(rows: Matrix, temperatures: readonly number[], width: number): Level[] {
  let start = -Infinity;
  const groups = groupBy(
    range(rows.rows).sort((a, b) => temperatures[a] - temperatures[b]),
    (row) => {
      if (temperatures[row] > start + width) start = temperatures[row];
      return start;
    },
  );
  return [...groups.values()].map((members) => {
    const selected = selectRows(rows, members);
    return {
      temperature: mean(pick(temperatures, members)),
      rows: selected,
      mean: columnMeans(selected),
    };
  });
}

export function measurementsOf<L extends Label>({
  healthy,
  damaged,
}: GeneratorData<L>): Measurements<L> {
  const healthyAt = temperaturesOf('healthy.records', healthy?.records);
  const damagedAt = temperaturesOf('damaged.records', damaged?.records);
  const layout = layoutOf(healthy.records);
  checkLayout('damaged.records', damaged.records, layout, 'healthy.records');
  checkLength('damaged.labels', damaged.labels, damagedAt.length, 'record');
  const { classes, indices } = encodeLabels<L>([
    checkLabel('healthy.label', healthy.label) as L,
    ...Array.from(damaged.labels),
  ]);
  const members = groupBy(range(damagedAt.length), (row) => indices[row + 1]);
  const intact = members.get(0) ?? [];
  const temperatures = [...healthyAt, ...pick(damagedAt, intact)];
  const [coldest, warmest] = spanOf(temperatures);
  if (!(warmest > coldest))
    throw new ShmError('NOT_ENOUGH_DATA', 'healthy.records needs two or more temperatures');
  if (classes.length < 2)
    throw new ShmError('NOT_ENOUGH_DATA', 'damaged.records holds no damaged state');

  const width = LEVEL_WIDTH * (warmest - coldest);
  const measuredAt = damagedAt.filter((_, row) => indices[row + 1] > 0);
  const [low, high] = spanOf(measuredAt);
  if (high - low > 2 * width || low < coldest - width || high > warmest + width) {
    throw new ShmError(
      'INVALID_ARGUMENT',
      `damaged.records must be at one temperature from ${coldest} to ${warmest}, the healthy range; got ${low} to ${high}`,
    );
  }
  const rows = recordRows(damaged.records);
  return {
    layout,
    classes,
    levels: levelsOf(
      stackRows(recordRows(healthy.records), selectRows(rows, intact)),
      temperatures,
      width,
    ),
    range: [coldest, warmest],
    baseline: mean(measuredAt),
    damaged: classes.slice(1).map((_, k) => selectRows(rows, members.get(k + 1) ?? [])),
  };
}
