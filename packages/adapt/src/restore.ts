import type { PlainData } from '@shm/core';
import type { Classifier } from './adapter.js';
import { type KernelState, kernelClassifier } from './kernel/classifier.js';
import { type NetworkState, networkClassifier } from './neural/network.js';
import { type LinearState, linearClassifier } from './statistical/linear.js';

/**
 * Brings the built-in classifiers back from their saved state, by kind.
 * @example
 * const { kind, state } = (await fitAdapter(sourceOnly(), { source })).classifier;
 * CLASSIFIERS[kind](state).probabilities(features);
 */
export const CLASSIFIERS: Readonly<Record<string, (state: PlainData) => Classifier>> = {
  linear: (state) => linearClassifier(state as LinearState),
  kernel: (state) => kernelClassifier(state as KernelState),
  network: (state) => networkClassifier(state as NetworkState),
};
