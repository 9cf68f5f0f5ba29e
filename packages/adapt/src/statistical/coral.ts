import { type Axes, applyPower, axesOf, centred } from '@shm/compute';
import { checkPositive, columnMeans, dot, type Matrix, rowsOf, standardise } from '@shm/core';
import type { Adaptation, Adapter, Problem } from '../adapter.js';
import { required } from '../fit-adapter.js';
import { discriminantOf, fitGaussianClasses } from './gaussian.js';
import { alignOnHealthy, rowsOfClass } from './healthy.js';
import { type LinearState, linearClassifier } from './linear.js';

/** Settings of {@link coral} and {@link ncoral}. */
export interface CoralOptions {
  /** Added to both covariances, in units of the source's variance within classes. Default 1. */
  readonly ridge?: number;
}

function covarianceAxes(rows: Matrix): Axes {
  const { directions, energies } = axesOf(centred(rows));
  return { directions, energies: energies.map((energy) => energy / Math.max(rows.rows - 1, 1)) };
}

/** The classifier for rows that are first given the mean and covariance of `to`, as `from` would be. */
function recolour(
  { scaling, weights, bias }: LinearState,
  from: Matrix,
  to: Matrix,
  ridge: number,
): LinearState {
  const turned = applyPower(
    applyPower(weights, covarianceAxes(to), ridge, 0.5),
    covarianceAxes(from),
    ridge,
    -0.5,
  );
  const [before, after, old, fresh] = [
    columnMeans(from),
    columnMeans(to),
    rowsOf(weights),
    rowsOf(turned),
  ];
  return {
    scaling,
    weights: turned,
    bias: bias.map((value, k) => value + dot(old[k], after) - dot(fresh[k], before)),
  };
}

/**
 * Correlation alignment: the target gets the source's mean and covariance. It needs the source's class shares.
 * @example
 * const model = await fitAdapter(coral({ ridge: 0.1 }), { source, target });
 */
export function coral(options: CoralOptions = {}): Adapter {
  const ridge = checkPositive('ridge', options.ridge ?? 1);
  return {
    name: 'CORAL',
    async fit(problem: Problem): Promise<Adaptation> {
      const model = fitGaussianClasses(problem.source, problem.classCount);
      const [from, to] = [required(problem, 'target', 'CORAL'), problem.source].map(
        ({ features }) => standardise(features, model.scaling),
      );
      return {
        classifier: linearClassifier(recolour(discriminantOf(model), from, to, ridge)),
        summary: "The target was given the source's mean and covariance.",
      };
    },
  };
}

/**
 * NCA, then CORAL on the healthy records alone (Poole et al.), so class shares do not matter.
 * @example
 * const model = await fitAdapter(ncoral(), { source, healthy });
 */
export function ncoral(options: CoralOptions = {}): Adapter {
  const ridge = checkPositive('ridge', options.ridge ?? 1);
  return {
    name: 'NCORAL',
    async fit(problem: Problem): Promise<Adaptation> {
      const healthy = required(problem, 'healthy', 'NCORAL');
      const model = fitGaussianClasses(problem.source, problem.classCount);
      const scaling = alignOnHealthy(model.scaling, problem.source, healthy, true);
      const [from, to] = [
        standardise(healthy.features, scaling),
        standardise(rowsOfClass(problem.source, healthy.class), model.scaling),
      ];
      return {
        classifier: linearClassifier(
          recolour(discriminantOf({ ...model, scaling }), from, to, ridge),
        ),
        summary: `The ${from.rows} healthy records were given the mean and covariance of the source's.`,
      };
    },
  };
}
