import {
  accuracy,
  type Label,
  pick,
  selectProvenance,
  selectRows,
  splitByRecording,
} from '@shm/core';
import type { Adapter } from './adapter.js';
import { type AdapterData, fitAdapter, required, toProblem } from './fit-adapter.js';

/**
 * Judges an adapter with no target label: it labels the target, is fitted back from those labels,
 * and is scored on held-out source recordings. A consistent exchange of classes goes unseen.
 * @returns An accuracy, from 0 to 1.
 * @throws `NOT_ENOUGH_DATA` without a `target`.
 * @example
 * const score = await reverseValidation(coral(), { source, target });
 */
export async function reverseValidation<L extends Label>(
  adapter: Adapter,
  data: AdapterData<L>,
): Promise<number> {
  const { problem } = toProblem(data);
  const target = required(problem, 'target', 'reverse validation');
  const { features, classes, provenance = { count: features.rows } } = problem.source;
  const { train, test } = splitByRecording(provenance, { labels: classes, seed: data.seed });
  const rest = {
    features: selectRows(features, train),
    provenance: selectProvenance(provenance, train),
  };
  const forward = await fitAdapter(adapter, {
    ...data,
    source: { ...rest, labels: pick(data.source.labels, train) },
  });
  const guessed = forward.predict(target.features);
  const actual = pick(data.source.labels, test);
  // One class gives nothing to fit, and its model would name that class every time.
  if (new Set(guessed).size < 2)
    return accuracy(
      actual,
      actual.map(() => guessed[0]),
    );
  const { healthy } = data;
  const normal = healthy &&
    guessed.includes(healthy.label) && {
      ...healthy,
      provenance: undefined,
      features: selectRows(
        features,
        train.filter((row) => data.source.labels[row] === healthy.label),
      ),
    };
  const backward = await fitAdapter(adapter, {
    ...data,
    source: { ...target, labels: guessed },
    target: rest,
    healthy: normal || undefined,
  });
  return accuracy(actual, backward.predict(selectRows(features, test)));
}
