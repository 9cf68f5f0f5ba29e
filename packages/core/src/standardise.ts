import { ShmError } from './errors.js';
import { columnMeans, createMatrix, type Matrix } from './matrix.js';

/** The centre and spread of each feature. Plain data. */
export type Scaling = {
  readonly mean: Float64Array;
  /** The standard deviation, or 1 for a constant feature. */
  readonly scale: Float64Array;
};

/**
 * The mean and (population) standard deviation of each column.
 * @throws `NOT_ENOUGH_DATA` for no rows.
 * @example
 * scalingOf(toMatrix([[1, 7], [5, 7]])).scale; // Float64Array [2, 1]
 */
export function scalingOf(features: Matrix): Scaling {
  if (features.rows === 0)
    throw new ShmError('NOT_ENOUGH_DATA', 'features has no rows to standardise');
  const mean = columnMeans(features);
  const { rows, columns, data } = features;
  const squares = new Float64Array(columns);
  for (let r = 0, at = 0; r < rows; r++)
    for (let c = 0; c < columns; c++) squares[c] += (data[at++] - mean[c]) ** 2;
  // The mean of equal numbers is off by rounding, which must not be scaled up as if it were spread.
  const scale = squares.map((total, c) => {
    const spread = Math.sqrt(total / rows);
    return spread > 1e-11 * Math.abs(mean[c]) ? spread : 1;
  });
  return { mean, scale };
}

/**
 * Centres and scales each column, by its own statistics or by those of other data.
 * @throws `SHAPE_MISMATCH` if the scaling has another number of columns.
 * @example
 * const { train, test } = splitStratified(labels);
 * const scaled = standardise(selectRows(features, test), scalingOf(selectRows(features, train)));
 */
export function standardise(
  features: Matrix,
  { mean, scale }: Scaling = scalingOf(features),
): Matrix {
  if (features.columns !== mean.length) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `features has ${features.columns} columns, but the scaling has ${mean.length}`,
    );
  }
  const { rows, columns, data } = features;
  const result = createMatrix(rows, columns);
  const scaled = result.data;
  for (let r = 0, at = 0; r < rows; r++)
    for (let c = 0; c < columns; c++, at++) scaled[at] = (data[at] - mean[c]) / scale[c];
  return result;
}
