import {
  argmaxRows,
  checkLayout,
  checkNumber,
  type Label,
  type Matrix,
  mapValues,
  pick,
  type RecordLayout,
  type Records,
  type Scaling,
  softmaxRows,
} from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import { createInference, type Inference, openSession } from '@shm/nn';
import { createSceneNetwork, type SceneArchitecture } from './network.js';
import { type Amplitude, interleave, normalise } from './rows.js';
import { type Packed, pack, unpack, zeroSmallest } from './sparse.js';
import type { SceneRows } from './training.js';

/** All that a scene model is made of. Plain data, for a model file. */
export type SceneState<L extends Label = Label> = {
  readonly classes: readonly L[];
  readonly layout: { readonly [K in keyof RecordLayout]: RecordLayout[K] };
  readonly architecture: SceneArchitecture;
  readonly amplitude: Amplitude;
  readonly scaling: Scaling;
  readonly variables: Readonly<Record<string, Packed>>;
  /** A pre-trained model keeps a sample of its scene for Eq. 13, so that its file is all that a site needs. */
  readonly rehearsal?: SceneRows;
};

/** A decision for each record. */
export interface ScenePrediction<L extends Label> {
  readonly labels: L[];
  /** `[record, class]`, in the order of the model's `classes`. */
  readonly probabilities: Matrix;
  /** The identifier's hidden layer, for plots. */
  readonly latent: Matrix;
}

/** A fitted, immutable classifier of records. */
export interface SceneModel<L extends Label = Label> {
  readonly classes: readonly L[];
  readonly state: SceneState<L>;
  /** @throws `SHAPE_MISMATCH`, `SAMPLE_RATE_MISMATCH` or `NON_FINITE`. */
  predict(records: Records): ScenePrediction<L>;
}

/** Checks `records` against a model, and gives the rows that its network takes. */
export function inputRows(
  name: string,
  records: Records,
  { layout, scaling, amplitude }: Pick<SceneState, 'layout' | 'scaling' | 'amplitude'>,
): Matrix {
  checkLayout(name, records, layout, 'the model');
  return normalise(interleave(name, records, amplitude), scaling, amplitude);
}

/**
 * Brings a model back from its `state`, as kept inside another model's file.
 * @example
 * restoreScene(base.state).predict(records).labels;
 */
export function restoreScene<L extends Label>(state: SceneState<L>): SceneModel<L> {
  let infer: Inference | undefined;
  return Object.freeze({
    classes: Object.freeze(state.classes),
    state,
    predict(records: Records): ScenePrediction<L> {
      const rows = inputRows('records', records, state);
      infer ??= createInference(
        openSession(mapValues(state.variables, unpack)),
        createSceneNetwork(state.architecture).forward,
      );
      const { latent, logits } = infer(rows);
      return {
        labels: pick(state.classes, argmaxRows(logits)),
        probabilities: softmaxRows(logits),
        latent,
      };
    },
  });
}

/**
 * Magnitude pruning, as the last step before deployment. The zeros are left out of the model file.
 * @param options `sparsity` is the share of each layer's weights to remove. Default 0.5.
 * @example
 * const bytes = encodeScene(pruneScene(base, { sparsity: 0.8 }));
 */
export function pruneScene<L extends Label>(
  { state }: SceneModel<L>,
  { sparsity = 0.5 }: { readonly sparsity?: number } = {},
): SceneModel<L> {
  const pruned = zeroSmallest(
    mapValues(state.variables, unpack),
    checkNumber('sparsity', sparsity, 0, 0.99),
  );
  return restoreScene({ ...state, variables: mapValues(pruned, pack), rehearsal: undefined });
}

/**
 * A scene model as the bytes of a model file.
 * @example
 * await writeAtomically('scene.shm', encodeScene(base));
 */
export function encodeScene<L extends Label>({ state }: SceneModel<L>): Uint8Array {
  return encodeModel({ kind: 'scene', state });
}

/**
 * The scene model in a model file's bytes. Its predictions are the saved model's, to the bit.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @example
 * decodeScene(encodeScene(base)).classes; // ['healthy', 'cracked']
 */
export function decodeScene<L extends Label = Label>(bytes: Uint8Array): SceneModel<L> {
  return restoreScene(decodeModel(bytes, 'scene') as SceneState<L>);
}
