import {
  argmaxRows,
  checkLength,
  describeValue,
  encodeLabels,
  type FitOptions,
  firstNonFinite,
  invalidArgument,
  type Label,
  type Matrix,
  type Provenance,
  pick,
  ShmError,
} from '@shm/core';
import type { Adaptation, Adapter, Problem, Unlabelled } from './adapter.js';
import { runAdapter } from './run-adapter.js';

/** Features to fit on, with the user's own labels. */
export interface AdapterData<L extends Label> extends FitOptions {
  readonly source: {
    readonly features: Matrix;
    readonly labels: ArrayLike<L>;
    readonly provenance?: Provenance;
  };
  readonly target?: Unlabelled;
  readonly healthy?: Unlabelled & { readonly label: L };
}

/** An {@link Adaptation} that speaks the user's labels. */
export interface Adapted<L extends Label> extends Adaptation {
  /** The label of each column of probabilities, in order of first appearance. */
  readonly classes: readonly L[];
  predict(features: Matrix): L[];
}

function checkFeatures(name: string, features: Matrix, columns: number): Matrix {
  if (!(features?.data instanceof Float64Array))
    throw invalidArgument(name, features, 'a Matrix, as toMatrix returns');
  if (features.rows === 0) throw new ShmError('NOT_ENOUGH_DATA', `${name} has no rows`);
  if (features.columns !== columns) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `${name} has ${features.columns} columns, but the source has ${columns}`,
    );
  }
  const at = firstNonFinite(features.data);
  if (at < 0) return features;
  throw new ShmError(
    'NON_FINITE',
    `${name} holds ${features.data[at]} at row ${Math.floor(at / columns)}, column ${at % columns}`,
  );
}

/**
 * Checks `data` and turns its labels into class indices.
 * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `NOT_ENOUGH_DATA` for bad features; `INVALID_ARGUMENT`
 * if the source lacks `healthy.label`.
 * @example
 * const { problem, classes } = toProblem({ source, target });
 * classes; // ['healthy', 'cracked']
 */
export function toProblem<L extends Label>({
  source,
  target,
  healthy,
}: AdapterData<L>): { problem: Problem; classes: L[] } {
  const rowsOf = (
    name: string,
    { features, provenance }: Omit<Unlabelled, 'labels'>,
  ): Unlabelled => ({
    features: checkFeatures(`${name}.features`, features, source.features?.columns),
    provenance,
  });
  const sourceRows = rowsOf('source', source);
  checkLength('source.labels', source.labels, source.features.rows, 'record');
  const { classes, indices } = encodeLabels(source.labels, 'source.labels');
  if (healthy && !classes.includes(healthy.label)) {
    throw invalidArgument(
      'healthy.label',
      healthy.label,
      `one of the source's labels (${classes.slice(0, 20).map(describeValue).join(', ')})`,
    );
  }
  const problem = {
    classCount: classes.length,
    source: { ...sourceRows, classes: indices },
    target: target && rowsOf('target', target),
    healthy: healthy && { ...rowsOf('healthy', healthy), class: classes.indexOf(healthy.label) },
  };
  return { problem, classes };
}

/**
 * Fits an adapter on features that you already have. For signals, use `fitMonitor`.
 * @throws `SHAPE_MISMATCH` or `NON_FINITE` for bad features; `NOT_ENOUGH_DATA` if the adapter needs
 * a `target` or `healthy` that is not given.
 * @example
 * const model = await fitAdapter(classwiseAlignment(), { source, target });
 * model.predict(target.features).slice(0, 2); // ['healthy', 'cracked']
 */
export async function fitAdapter<L extends Label>(
  adapter: Adapter,
  data: AdapterData<L>,
): Promise<Adapted<L>> {
  const { problem, classes } = toProblem(data);
  const adaptation = await runAdapter(adapter, problem, data);
  const { columns } = problem.source.features;
  return Object.freeze({
    ...adaptation,
    classes,
    predict: (features: Matrix): L[] =>
      pick(
        classes,
        argmaxRows(
          adaptation.classifier.probabilities(checkFeatures('features', features, columns)),
        ),
      ),
  });
}

/** The part of the problem that `method` cannot do without. */
export function required<K extends 'target' | 'healthy'>(
  problem: Problem,
  part: K,
  method: string,
): NonNullable<Problem[K]> {
  const rows = problem[part];
  if (rows) return rows;
  throw new ShmError(
    'NOT_ENOUGH_DATA',
    `${method} needs ${part} records from the new condition; give ${part}, or choose another adapter`,
  );
}
