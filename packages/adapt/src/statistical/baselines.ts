import type { Adaptation, Adapter, Problem } from '../adapter.js';
import { required } from '../fit-adapter.js';
import { discriminantOf, fitGaussianClasses } from './gaussian.js';
import { alignOnHealthy } from './healthy.js';
import { linearClassifier } from './linear.js';

/**
 * No adaptation: linear discriminant analysis on the source, with a Ledoit-Wolf covariance.
 * @example
 * const model = await fitAdapter(sourceOnly(), { source: { features, labels } });
 * model.predict(toMatrix([[3, 3, 3, 3]])); // ['cracked']
 */
export function sourceOnly(): Adapter {
  return {
    name: 'source only',
    fit: async ({ source, classCount }) => ({
      classifier: linearClassifier(discriminantOf(fitGaussianClasses(source, classCount))),
      summary: 'The classifier was fitted on the source alone.',
    }),
  };
}

/**
 * Normal-condition alignment (Poole et al.): matches each feature's mean and spread on records
 * known to be healthy, so the target's class shares do not matter.
 * @param options `matchSpread: false` moves the means only, which suits very few healthy records.
 * @example
 * const model = await fitAdapter(nca({ matchSpread: false }), { source, healthy });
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
