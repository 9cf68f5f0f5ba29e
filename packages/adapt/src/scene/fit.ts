import {
  checkChoice,
  checkInteger,
  checkLength,
  checkNumber,
  checkRecords,
  createRandom,
  encodeLabels,
  groupBy,
  invalidArgument,
  type Label,
  layoutOf,
  type Matrix,
  mapValues,
  pick,
  type Records,
  range,
  ShmError,
  selectRows,
  sum,
  toMatrix,
} from '@shm/core';
import { inputRows, restoreScene, type SceneModel, type SceneState } from './model.js';
import { defaultBlocks, type SceneBlock } from './network.js';
import { type Amplitude, channelScaling, interleave, normalise } from './rows.js';
import { type CalibrationOptions, type SceneTrainingOptions, sceneSettings } from './settings.js';
import { unpack } from './sparse.js';
import { type SceneRows, trainScene } from './training.js';

/** Labelled records of one scene. */
export interface SceneData<L extends Label> {
  readonly records: Records;
  readonly labels: ArrayLike<L>;
}

/** Settings of a network that starts from nothing. */
export interface SceneOptions<L extends Label = Label> extends SceneTrainingOptions<L> {
  /** Default `keep`. */
  readonly amplitude?: Amplitude;
  /** Default: three, of 16, 32 and 32 filters, with strides that suit the records' length. */
  readonly blocks?: readonly SceneBlock[];
  /** The width of the identifier's hidden layer. Default 64. */
  readonly hidden?: number;
}

const [PRETRAINING_STEPS, STEPS] = [1200, 300];
/** About this many rows are kept for calibration, shared equally between the classes. */
const REHEARSED = 1024;

/** `known` and then the new labels, and each record's index among them. */
function classify<L extends Label>(
  data: SceneData<L>,
  known: readonly L[],
): { classes: L[]; indices: number[] } {
  const [count] = checkRecords('records', data?.records).data.shape;
  checkLength('labels', data.labels, count, 'record');
  if (count === 0)
    throw new ShmError('NOT_ENOUGH_DATA', 'records holds no records; give at least one');
  const own = encodeLabels(data.labels);
  const classes = [...new Set([...known, ...own.classes])];
  if (classes.length < 2)
    throw new ShmError('NOT_ENOUGH_DATA', 'labels has one class; give at least two');
  return {
    classes,
    indices: pick(
      own.classes.map((label) => classes.indexOf(label)),
      own.indices,
    ),
  };
}

function softLabels<L extends Label>(
  classes: readonly L[],
  { likeness = () => 0 }: SceneTrainingOptions<L>,
): Matrix {
  return toMatrix(
    classes.map((a) => {
      const shares = classes.map((b) =>
        a === b ? 1 : checkNumber('likeness', likeness(a, b), 0, 1),
      );
      const total = sum(shares);
      return shares.map((share) => share / total);
    }),
  );
}

const toSceneRows = ({ data }: Matrix, classes: readonly number[]): SceneRows => ({
  values: new Float32Array(data),
  classes,
});

async function fitFresh<L extends Label>(
  data: SceneData<L>,
  options: SceneOptions<L>,
  steps: number,
): Promise<SceneState<L>> {
  const settings = sceneSettings(options, steps);
  const { classes, indices } = classify(data, []);
  const amplitude = checkChoice('amplitude', options.amplitude ?? 'keep', ['keep', 'remove']);
  const layout = layoutOf(data.records);
  const blocks = (options.blocks ?? defaultBlocks(layout.length)).map(
    ({ filters, width, stride }) => ({ filters, width, stride }),
  );
  const architecture = {
    length: layout.length,
    channels: layout.channelCount,
    blocks,
    hidden: checkInteger('hidden', options.hidden ?? 64, 1),
    classes: classes.length,
  };
  const raw = interleave('records', data.records, amplitude);
  const scaling = channelScaling(raw, layout.channelCount, amplitude);
  const rows = normalise(raw, scaling, amplitude);
  const variables = await trainScene(
    {
      architecture,
      settings,
      labels: softLabels(classes, options),
      source: toSceneRows(rows, indices),
    },
    options,
  );
  const members = groupBy(
    createRandom(options.seed).shuffled(range(rows.rows)),
    (row) => indices[row],
  );
  const kept = [...members.values()].flatMap((group) =>
    group.slice(0, Math.ceil(REHEARSED / classes.length)),
  );
  return {
    classes,
    layout,
    architecture,
    amplitude,
    scaling,
    variables,
    rehearsal: toSceneRows(selectRows(rows, kept), pick(indices, kept)),
  };
}

async function fitFurther<L extends Label>(
  base: SceneModel<L>,
  data: SceneData<L>,
  options: CalibrationOptions<L>,
  scenes: (fresh: SceneRows) => { source: SceneRows; target?: SceneRows },
): Promise<SceneModel<L>> {
  if (!base?.state?.variables) throw invalidArgument('base', base, 'a model from pretrainScene');
  const { state } = base;
  const settings = sceneSettings(options, STEPS);
  const { classes, indices } = classify(data, state.classes);
  const architecture = { ...state.architecture, classes: classes.length };
  const variables = await trainScene(
    {
      architecture,
      settings,
      labels: softLabels(classes, options),
      start: mapValues(state.variables, unpack),
      ...scenes(toSceneRows(inputRows('records', data.records, state), indices)),
    },
    options,
  );
  return restoreScene({ ...state, classes, architecture, variables, rehearsal: undefined });
}

/**
 * Trains the 1-D CNN of "A Supervised Scene Adaptive Model for Identifying Impact Load with Few
 * Samples" on a scene with plenty of labelled records. They must be aligned in time.
 * @throws `NOT_ENOUGH_DATA` with fewer than two classes; `NON_FINITE` for a gap.
 * @example
 * const base = await pretrainScene({ records, labels }, { steps: 20 });
 * base.predict(records).labels;
 */
export async function pretrainScene<L extends Label>(
  data: SceneData<L>,
  options: SceneOptions<L> = {},
): Promise<SceneModel<L>> {
  return restoreScene(await fitFresh(data, options, PRETRAINING_STEPS));
}

/**
 * Supervised scene adaptation (Eq. 13-19): carries a pre-trained model to a new scene from as little
 * as one record of each class. Classes may be missing from the new records, or new in them.
 * @throws `INVALID_ARGUMENT` if `base` was calibrated or pruned; `SHAPE_MISMATCH` or
 * `SAMPLE_RATE_MISMATCH` if the records differ from its own.
 * @example
 * const few = { records: selectRecords(records, [0, 1]), labels: ['healthy', 'cracked'] };
 * const model = await calibrateScene(base, few, { steps: 20 });
 */
export function calibrateScene<L extends Label>(
  base: SceneModel<L>,
  data: SceneData<L>,
  options: CalibrationOptions<L> = {},
): Promise<SceneModel<L>> {
  return fitFurther(base, data, options, (target) => {
    const source = base.state.rehearsal;
    if (source) return { source, target };
    throw new ShmError(
      'INVALID_ARGUMENT',
      'base was calibrated or pruned, and so no longer holds its own scene; give the model that pretrainScene returned',
    );
  });
}

/**
 * The FCN baseline: the same network, trained on the new scene's records alone.
 * @example
 * const model = await fitFcn({ records, labels }, { steps: 20 });
 */
export async function fitFcn<L extends Label>(
  data: SceneData<L>,
  options: SceneOptions<L> = {},
): Promise<SceneModel<L>> {
  return restoreScene({ ...(await fitFresh(data, options, STEPS)), rehearsal: undefined });
}

/**
 * The TL-FCN baseline: a pre-trained model, trained further on the new scene's records alone.
 * @example
 * const model = await fineTuneScene(base, { records, labels }, { steps: 20 });
 */
export function fineTuneScene<L extends Label>(
  base: SceneModel<L>,
  data: SceneData<L>,
  options: SceneTrainingOptions<L> = {},
): Promise<SceneModel<L>> {
  return fitFurther(base, data, options, (source) => ({ source }));
}
