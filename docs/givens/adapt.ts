// Values that the examples of @shm/adapt take as given.
import { pretrainScene, toProblem } from '@shm/adapt';
import { mapMatrix, selectRows } from '@shm/core';
import { features, labels, records } from './core.js';

/** Labelled rows from the known condition. */
export const source = { features, labels };

/** Unlabelled rows from a new condition, in which every feature is 2 higher. */
export const target = { features: mapMatrix(features, (value) => value + 2) };

/** Six rows of the new condition that are known to be healthy. */
export const healthy = {
  features: selectRows(target.features, [0, 2, 4, 6, 8, 10]),
  label: 'healthy',
};

/** All three, as an adapter is given them. */
export const { problem } = toProblem({ source, target, healthy });

/** A scene model, briefly pre-trained on `records`. */
export const base = await pretrainScene({ records, labels }, { steps: 5 });
