// Values that the examples of @shm/interpret take as given.
import { fitAdapter, spada } from '@shm/adapt';
import { mapMatrix, type TrainingTrace } from '@shm/core';
import { embeddedOf, keptSnapshot } from '@shm/interpret';
import { fitMonitor } from '@shm/monitor';
import { features, labels, records } from './core.js';

/** A monitor fitted on `records` and `labels`. */
export const monitor = await fitMonitor({ source: { records, labels } });

/** The monitor's features of `records`, with their labels. */
export const training = { features: monitor.features.extract(records), labels };

const adapted = await fitAdapter(spada({ epochs: 10 }), {
  source: { features, labels },
  target: { features: mapMatrix(features, (value) => value + 0.5) },
});

/** The trace of a short SPADA run, from `features` to a shifted copy. */
export const trace = adapted.trace as TrainingTrace;

/** The states of that run, in the order of its class indices. */
export const { classes } = adapted;

/** The two conditions in the latent space of that run. */
export const { source, target } = embeddedOf(keptSnapshot(trace));
