import type { Adapter, NoveltyMeasure } from '@shm/adapt';
import {
  checkChoice,
  checkNumber,
  type FitOptions,
  type Label,
  type Records,
  ShmError,
} from '@shm/core';
import type { Labelled } from './extraction.js';
import type { FeatureExtractor } from './features.js';
import type { EnvironmentMethod } from './long-term/environment/choice.js';

/** The records to fit on, and the few choices there are. */
export interface MonitorOptions<L extends Label> extends FitOptions {
  /** Labelled, from the condition you know, or a list from several. Without it, `healthy` alone gives a detector. */
  readonly source?: Labelled<L> | readonly Labelled<L>[];
  /** Unlabelled, from the new condition. */
  readonly target?: { readonly records: Records; readonly labels?: never };
  /** A few records known to be healthy in the new condition, and the source's label for that state. */
  readonly healthy?: { readonly records: Records; readonly label: L };
  /** Default: `classwiseAlignment()`. */
  readonly adapter?: Adapter;
  /** Default: scattering, with settings chosen from the source alone. */
  readonly features?: FeatureExtractor;
  /** The share of healthy records that may be called novel. Default 0.001. */
  readonly falseAlarmRate?: number;
  /** With no source: how to remove the environment. Default `'auto'`, which chooses on held-out blocks of time. */
  readonly environment?: EnvironmentMethod;
  /** How distance from healthy is measured. Default `mahalanobis`. */
  readonly novelty?: NoveltyMeasure;
}

export function noveltySettings({
  falseAlarmRate,
  novelty,
}: Pick<MonitorOptions<Label>, 'falseAlarmRate' | 'novelty'>): {
  falseAlarmRate: number;
  measure: NoveltyMeasure;
} {
  return {
    falseAlarmRate: checkNumber('falseAlarmRate', falseAlarmRate ?? 0.001, 1e-9, 0.5),
    measure: checkChoice('novelty', novelty ?? 'mahalanobis', ['mahalanobis', 'pca']),
  };
}

const NAMES = [
  'source',
  'target',
  'healthy',
  'adapter',
  'features',
  'falseAlarmRate',
  'environment',
  'novelty',
  'seed',
] as const satisfies (keyof MonitorOptions<Label>)[];

/** `targets` for `target` would be ignored, and the monitor would quietly not adapt. */
export function checkSpelling(options: object | undefined): void {
  const stem = (name: string): string => name.toLowerCase().replace(/_|s$/g, '');
  const given = Object.keys(options ?? {});
  for (const name of NAMES.filter((known) => !given.includes(known))) {
    const slip = given.find((key) => stem(key) === stem(name));
    if (slip) throw new ShmError('INVALID_ARGUMENT', `there is no option ${slip}; write ${name}`);
  }
}
