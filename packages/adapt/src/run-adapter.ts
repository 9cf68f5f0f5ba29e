import { describeValue, type FitOptions, invalidArgument, ShmError, selectRows } from '@shm/core';
import type { Adaptation, Adapter, Problem } from './adapter.js';

/**
 * Fits an adapter on a problem, and checks that what it returns can classify.
 *
 * @throws `INVALID_ARGUMENT` or `SHAPE_MISMATCH` for an adapter that does not keep to its interface.
 * @example
 * const { classifier, summary } = await runAdapter(coral(), problem, { seed: 1 });
 */
export async function runAdapter(
  adapter: Adapter,
  problem: Problem,
  { seed, signal, onProgress }: FitOptions = {},
): Promise<Adaptation> {
  if (typeof adapter?.fit !== 'function')
    throw invalidArgument('adapter', adapter, 'an Adapter, such as spada()');
  const adaptation = await adapter.fit(problem, { seed, signal, onProgress });
  const name = `the adapter ${describeValue(adapter.name)}`;
  if (
    typeof adaptation?.classifier?.probabilities !== 'function' ||
    typeof adaptation.summary !== 'string'
  )
    throw invalidArgument(`the result of ${name}`, adaptation, '{ classifier, summary }');
  const probe = adaptation.classifier.probabilities(selectRows(problem.source.features, [0]));
  if (probe?.rows === 1 && probe.columns === problem.classCount) return adaptation;
  throw new ShmError(
    'SHAPE_MISMATCH',
    `the classifier of ${name} must give a Matrix with a row for each record and a column for each of the ${problem.classCount} classes`,
  );
}
