import { multiplyTransposed } from '@shm/compute';
import {
  accuracy,
  argmaxRows,
  checkLength,
  columnMeans,
  dot,
  encodeLabels,
  groupMeans,
  type Label,
  type Matrix,
  mapMatrix,
  mean,
  pick,
  range,
  rowsOf,
  ShmError,
  toMatrix,
} from '@shm/core';
import type { HybridDatabase } from './database.js';
import type { Domain } from './examples.js';
import type { Expansion } from './hybrids.js';

function unitRows(rows: Matrix): Matrix {
  const lengths = rowsOf(rows).map((row) => Math.sqrt(dot(row, row)) || 1);
  return mapMatrix(rows, (value, r) => value / lengths[r]);
}

/** Rows, each with its label. */
interface Known<L extends Label> {
  readonly rows: Matrix;
  readonly labels: ArrayLike<L>;
}

/**
 * Eq. 7: the cosine between each of `rows` and the mean of each known class, as `[row, class]`.
 * @throws `SHAPE_MISMATCH` if the two differ in their number of columns.
 * @example
 * const known = { rows: toMatrix([[1, 0], [0, 1]]), labels: ['healthy', 'loose'] };
 * prototypeSimilarity(toMatrix([[3, 4]]), known).similarity.data; // [0.6, 0.8]
 */
export function prototypeSimilarity<L extends Label>(
  rows: Matrix,
  known: Known<L>,
): { classes: L[]; similarity: Matrix } {
  checkLength('labels', known.labels, known.rows.rows, 'known row');
  if (rows.columns !== known.rows.columns)
    throw new ShmError(
      'SHAPE_MISMATCH',
      `rows has ${rows.columns} columns, but the known rows have ${known.rows.columns}`,
    );
  const { classes, indices } = encodeLabels(known.labels);
  const prototypes = groupMeans(known.rows, indices, classes.length);
  return { classes, similarity: multiplyTransposed(unitRows(rows), unitRows(prototypes)) };
}

/**
 * Gives each of `rows` the label of the prototype that is most like it, by Eq. 7.
 * @example
 * const known = { rows: toMatrix([[1, 0], [0, 1]]), labels: ['healthy', 'loose'] };
 * classifyByPrototype(toMatrix([[1, 5]]), known); // ['loose']
 */
export function classifyByPrototype<L extends Label>(rows: Matrix, known: Known<L>): L[] {
  const { classes, similarity } = prototypeSimilarity(rows, known);
  return pick(classes, argmaxRows(similarity));
}

/** Mean cosines between the magnitude spectra of one channel, simulated against measured. */
export interface DomainSimilarity {
  readonly sameState: number;
  /** Smoothing raises both figures; only the difference helps. NaN if there is one state. */
  readonly otherStates: number;
  /** The share of measured spectra whose nearest simulated prototype is of their own state. */
  readonly prototypeAccuracy: number;
}

const DRAWS = 300;

/**
 * How alike the two domains are once expanded, on the validation records.
 * @throws `NOT_ENOUGH_DATA` unless the database holds both domains.
 * @example
 * const database = createHybridDatabase({ simulated, measured });
 * const { sameState, otherStates } = domainSimilarity(database, { expansion: 'sliding' });
 */
export function domainSimilarity(
  database: HybridDatabase,
  options: { readonly expansion?: Expansion; readonly seed?: number } = {},
): DomainSimilarity {
  const { bins } = database.grid;
  const draw = (
    domain: Domain,
    expansion?: Expansion,
  ): { logs: Float32Array[]; labels: string[] } => {
    const mix = {
      [`${domain}Healthy`]: 1,
      [`${domain}Damage`]: Math.max(database.states.length - 1, 1),
    };
    const source = database.hybrids({
      ...options,
      expansion,
      mix,
      combine: false,
      validation: true,
    });
    const drawn = range(DRAWS).map(() => {
      const { spectrum, damaged } = source.next();
      return { logs: spectrum.slice(), label: String(damaged) };
    });
    return { logs: drawn.map(({ logs }) => logs), labels: drawn.map(({ label }) => label) };
  };
  const { expansion = 'transport' } = options;
  // A record under test is convolved as the training records are, but never transported.
  const [simulated, measured] = [
    draw('simulated', expansion),
    draw('measured', expansion === 'transport' ? 'none' : expansion),
  ];
  const figures = range(database.layout.channelCount).map((channel) => {
    const [known, rows] = [simulated, measured].map(({ logs }) =>
      unitRows(
        toMatrix(
          logs.map((spectrum) =>
            spectrum.subarray(channel * bins, (channel + 1) * bins).map(Math.exp),
          ),
        ),
      ),
    );
    const cosines = multiplyTransposed(rows, known).data;
    const among = (same: boolean): number =>
      mean(
        cosines.filter(
          (_, i) =>
            (measured.labels[Math.floor(i / DRAWS)] === simulated.labels[i % DRAWS]) === same,
        ),
      );
    return [
      among(true),
      among(false),
      accuracy(
        measured.labels,
        classifyByPrototype(rows, { rows: known, labels: simulated.labels }),
      ),
    ];
  });
  const [sameState, otherStates, prototypeAccuracy] = columnMeans(toMatrix(figures));
  return { sameState, otherStates, prototypeAccuracy };
}
