import { columnMeans, type Matrix, range, type Scaling, scalingOf, selectRows } from '@shm/core';
import type { Adaptation, Adapter, Classified, Problem } from '../adapter.js';
import { required } from '../fit-adapter.js';
import { discriminantOf, fitGaussianClasses } from './gaussian.js';
import { linearClassifier } from './linear.js';

/** No adaptation: linear discriminant analysis on the source, with a Ledoit-Wolf covariance. */
export function sourceOnly(): Adapter {
  return {
    name: 'source only',
    fit: async ({ source, classCount }) => ({
      classifier: linearClassifier(discriminantOf(fitGaussianClasses(source, classCount))),
      summary: 'The classifier was fitted on the source alone.',
    }),
  };
}

export function rowsOfClass({ features, classes }: Classified, index: number): Matrix {
  return selectRows(
    features,
    range(features.rows).filter((row) => classes[row] === index),
  );
}

/** The source's `scaling`, changed so that the new condition's healthy rows land on the source's. */
export function alignOnHealthy(
  scaling: Scaling,
  source: Classified,
  healthy: NonNullable<Problem['healthy']>,
  matchSpread: boolean,
): Scaling {
  const normal = rowsOfClass(source, healthy.class);
  const [before, after] = [columnMeans(normal), columnMeans(healthy.features)];
  const [old, fresh] = [normal, healthy.features].map((rows) => scalingOf(rows).scale);
  // scalingOf gives exactly 1 for a feature with no spread, which says nothing about its scale.
  const ratio = old.map((spread, c) =>
    matchSpread && spread !== 1 && fresh[c] !== 1 ? fresh[c] / spread : 1,
  );
  return {
    mean: after.map((centre, c) => centre - (before[c] - scaling.mean[c]) * ratio[c]),
    scale: scaling.scale.map((scale, c) => scale * ratio[c]),
  };
}

/**
 * Normal-condition alignment (Poole et al.): matches each feature's mean and spread on records
 * known to be healthy, so the target's class shares do not matter.
 * @param options `matchSpread: false` moves the means only, which suits very few healthy records.
 */
export function nca({ matchSpread = true }: { readonly matchSpread?: boolean } = {}): Adapter {
  return {
    name: 'NCA',
    async fit(problem: Problem): Promise<Adaptation> {
      const healthy = required(problem, 'healthy', 'NCA');
      const model = fitGaussianClasses(problem.source, problem.classCount);
      const scaling = alignOnHealthy(model.scaling, problem.source, healthy, matchSpread);
      return {
        classifier: linearClassifier(discriminantOf({ ...model, scaling })),
        summary: `The new condition was aligned with the source on ${healthy.features.rows} healthy records.`,
      };
    },
  };
}
