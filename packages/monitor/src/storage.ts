import { CLASSIFIERS, type Classifier } from '@shm/adapt';
import { describeValue, type Label, type PlainData, type Saved, ShmError } from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import { EXTRACTORS, type FeatureExtractor } from './features.js';
import { type BaselineState, createBaseline } from './long-term/baseline.js';
import { createMonitor, type Monitor, type MonitorParts } from './monitor.js';

/** How to bring your own parts back from their saved state, by `kind`. */
export interface Restorers {
  readonly features?: Readonly<Record<string, (state: PlainData) => FeatureExtractor>>;
  readonly classifiers?: Readonly<Record<string, (state: PlainData) => Classifier>>;
}

type Stored<L extends Label> = Omit<
  MonitorParts<L>,
  'features' | 'classifier' | 'trace' | 'baseline'
> & { readonly baseline?: BaselineState } & Record<'features' | 'classifier', Saved>;

/**
 * A monitor as the bytes of a model file: all that a prediction needs, and no code.
 * @example
 * const bytes = encodeMonitor(monitor);
 */
export function encodeMonitor<L extends Label>(monitor: Monitor<L>): Uint8Array {
  const { classes, healthyLabel, layout, flatChannels, noveltyModel, method, summary, evidence } =
    monitor;
  const [features, classifier] = [monitor.features, monitor.classifier].map(({ kind, state }) => ({
    kind,
    state,
  }));
  const state = {
    classes,
    healthyLabel,
    layout: { ...layout },
    flatChannels,
    noveltyModel,
    method,
    summary,
    evidence,
    features,
    classifier,
    baseline: monitor.baseline?.state,
  } satisfies Stored<L>;
  return encodeModel({ kind: 'monitor', state });
}

function restore<T>(
  option: keyof Restorers,
  { kind, state }: Saved,
  known: Readonly<Record<string, (state: PlainData) => T>>,
): T {
  if (Object.hasOwn(known, kind)) return known[kind](state);
  throw new ShmError(
    'UNSUPPORTED_FORMAT',
    `the model uses ${option} of the kind ${describeValue(kind)}; pass a function that restores it in the ${option} option, or upgrade @shm`,
  );
}

/**
 * The monitor in a model file's bytes.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @throws `UNSUPPORTED_FORMAT` if it has a part of your own that `restorers` lacks.
 * @example
 * decodeMonitor(encodeMonitor(monitor)).classes; // ['healthy', 'cracked']
 */
export function decodeMonitor<L extends Label = Label>(
  bytes: Uint8Array,
  restorers: Restorers = {},
): Monitor<L> {
  const stored = decodeModel(bytes, 'monitor') as unknown as Stored<L>;
  return createMonitor({
    ...stored,
    baseline: stored.baseline && createBaseline(stored.baseline),
    features: restore('features', stored.features, { ...EXTRACTORS, ...restorers.features }),
    classifier: restore('classifiers', stored.classifier, {
      ...CLASSIFIERS,
      ...restorers.classifiers,
    }),
  });
}
