import { centred } from '@shm/compute';
import { type Matrix, mapMatrix, range, selectRows, standardise } from '@shm/core';
import type { Problem } from '../adapter.js';
import { alignOnHealthy } from './baselines.js';
import { fitGaussianClasses, type GaussianClasses } from './gaussian.js';
import { widenPrecision } from './precision.js';

/** More rows would cost time, and add no direction that matters. */
const MAX_ROWS = 200;

/**
 * `model`, with the spread of healthy rows added to its covariance. Where they span several
 * conditions, it then ignores the directions in which those conditions differ.
 */
export function allowFor(model: GaussianClasses, healthy: Matrix): GaussianClasses {
  const step = Math.ceil(healthy.rows / MAX_ROWS);
  const deviations = centred(
    standardise(
      selectRows(
        healthy,
        range(healthy.rows).filter((row) => row % step === 0),
      ),
      model.scaling,
    ),
  );
  return {
    ...model,
    precision: widenPrecision(
      model.precision,
      mapMatrix(deviations, (value) => value / Math.sqrt(deviations.rows)),
    ),
  };
}

/** The source's classes, moved together so that the healthy one lies on the healthy rows. */
export function anchoredModel({ source, healthy, classCount }: Problem): GaussianClasses {
  const model = fitGaussianClasses(source, classCount);
  return healthy
    ? allowFor(
        { ...model, scaling: alignOnHealthy(model.scaling, source, healthy, false) },
        healthy.features,
      )
    : model;
}
