import { argmaxRows, type FitOptions, mean, reportProgress, standardise } from '@shm/core';
import type { Adaptation, Adapter, Problem } from '../adapter.js';
import { alignOnHealthy } from './baselines.js';
import { discriminantOf, fitGaussianClasses } from './gaussian.js';
import { doubtAbout } from './guard.js';
import { linearClassifier } from './linear.js';
import { balancedStart, fitMixture, MAX_PAUSES } from './mixture.js';

async function fit(
  { source, target, healthy, classCount }: Problem,
  options: FitOptions,
): Promise<Adaptation> {
  const fitted = fitGaussianClasses(source, classCount);
  const model = healthy
    ? { ...fitted, scaling: alignOnHealthy(fitted.scaling, source, healthy, false) }
    : fitted;
  const fallback = healthy
    ? `The source's classifier was aligned on ${healthy.features.rows} healthy records`
    : "The source's classifier was kept";
  const decline = (reason: string): Adaptation => ({
    classifier: linearClassifier(discriminantOf(model)),
    summary: `${fallback}${healthy ? ', and no further,' : ''} because ${reason}.`,
  });
  if (!target) return decline('no target records were given');
  if (classCount < 2) return decline('it has only one class');

  let done = 0;
  const rows = standardise(target.features, model.scaling);
  const problem = {
    model,
    rows,
    pause: () => reportProgress(options, { stage: 'aligning', done: ++done, total: MAX_PAUSES }),
  };
  const mixtures = [
    await fitMixture(problem, model.means),
    await fitMixture(problem, await balancedStart(problem)),
  ];
  await reportProgress(options, { stage: 'aligning', done: MAX_PAUSES, total: MAX_PAUSES });

  const candidates = mixtures
    .sort((a, b) => b.likelihood - a.likelihood)
    .map(({ means, assigned }) => {
      // The shares found are not kept: the structure's state may change after the fit.
      const classifier = linearClassifier(discriminantOf({ ...model, means }));
      const recognised = healthy
        ? mean(
            argmaxRows(classifier.probabilities(healthy.features)).map((k) =>
              Number(k === healthy.class),
            ),
          )
        : 1;
      return {
        classifier,
        doubt:
          doubtAbout(model, rows, assigned) ??
          (recognised < 0.9
            ? 'moving the classes would call known-healthy records damaged'
            : undefined),
      };
    });
  const accepted = candidates.find(({ doubt }) => doubt === undefined);
  if (!accepted) return decline(candidates[0].doubt as string);
  return {
    classifier: accepted.classifier,
    summary: `Each class was moved to its own cluster: the ${rows.rows} target records fall into ${classCount} separate clusters, arranged as the source's classes are.`,
  };
}

/**
 * The default adapter. It moves each class to its own cluster in the target, but only if the target
 * clearly shows every class. Otherwise it keeps the source's classifier, aligned on the healthy
 * records if there are any.
 */
export function classwiseAlignment({
  compensate = true,
}: {
  readonly compensate?: boolean;
} = {}): Adapter {
  return { name: 'class-wise alignment', compensate, fit };
}
