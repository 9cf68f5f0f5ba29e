import {
  createRandom,
  groupBy,
  type Matrix,
  mapValues,
  type Random,
  range,
  rowOf,
} from '@shm/core';
import {
  adamW,
  initialiseAll,
  shuffledRows,
  type TrainOptions,
  train,
  type Values,
  type Variables,
} from '@shm/nn';
import { createSceneNetwork, type SceneArchitecture } from './network.js';
import { adaptationObjective, SOURCE_ROWS, supervisedObjective, TARGET_ROWS } from './objective.js';
import type { SceneSettings } from './settings.js';

/** Normalised rows of one scene, end to end, and the class index of each. */
export type SceneRows = { readonly values: Float32Array; readonly classes: readonly number[] };

export interface SceneJob {
  readonly architecture: SceneArchitecture;
  readonly settings: SceneSettings;
  /** `[class, class]`: the label that a row of each class is trained towards. */
  readonly labels: Matrix;
  readonly source: SceneRows;
  /** With it, the two scenes are trained together, against the discriminator. */
  readonly target?: SceneRows;
  readonly start?: Variables;
}

/** `fresh`, with `known` written over it. The output layer may have gained classes on its last axis. */
function overlay(fresh: Values, known: Values | undefined): Values {
  if (!known) return fresh;
  const [wide, narrow] = [fresh, known].map(({ shape }) => shape[shape.length - 1]);
  for (let row = 0; row * narrow < known.data.length; row++)
    fresh.data.set(known.data.subarray(row * narrow, (row + 1) * narrow), row * wide);
  return fresh;
}

/** Copies a row later by `delay` samples, holding its ends. */
function copyShifted(row: Float32Array, channels: number, delay: number, into: Float32Array): void {
  const whole = Math.floor(-delay);
  const share = -delay - whole;
  const last = row.length - channels;
  for (let at = 0; at <= last; at += channels) {
    const before = Math.min(Math.max(at + whole * channels, 0), last);
    const after = Math.min(Math.max(at + (whole + 1) * channels, 0), last);
    for (let c = 0; c < channels; c++)
      into[at + c] = row[before + c] + share * (row[after + c] - row[before + c]);
  }
}

/** Draws classes in turn, so that a rare one is learnt as well as a common one. */
function sampler(
  { classes }: SceneRows,
  random: Random,
): { next(count: number): number[]; of(index: number): number | undefined } {
  const members = groupBy(range(classes.length), (row) => classes[row]);
  const groups = [...members.values()];
  const nextGroups = shuffledRows(groups.length, random);
  const anyOf = (rows: readonly number[]): number => rows[random.integer(rows.length)];
  return {
    next: (count) => nextGroups(count).map((group) => anyOf(groups[group])),
    of: (index) => {
      const rows = members.get(index);
      return rows && anyOf(rows);
    },
  };
}

/** Trains the extractor and identifier, and returns their variables. */
export async function trainScene(
  { architecture, settings, labels, source, target, start = {} }: SceneJob,
  options: TrainOptions,
): Promise<Variables> {
  const { length, channels, classes } = architecture;
  const network = createSceneNetwork(architecture);
  const random = createRandom(options.seed);
  const { parameters, buffers } = mapValues(
    {
      ...initialiseAll(
        [network.extractor, network.identifier, network.output],
        random.fork('weights'),
      ),
    },
    (variables) => mapValues(variables, (values, name) => overlay(values, start[name])),
  );
  const [size, count] = [length * channels, SOURCE_ROWS + (target ? TARGET_ROWS : 0)];
  const [fromSource, fromTarget] = [source, target].map(
    (rows, scene) => rows && sampler(rows, random.fork(`scene ${scene}`)),
  );
  const shifts = random.fork('shifts');
  const { variables } = await train(
    {
      modules: [
        { initialise: () => ({ parameters, buffers }) },
        ...(target ? [network.discriminator] : []),
      ],
      objective: (target ? adaptationObjective : supervisedObjective)(network, settings),
      optimiser: adamW({ weightDecay: 0.05 }),
      learningRate: (progress) =>
        settings.learningRate * Math.min(1 - progress, 0.1 + 20 * progress),
      epochs: 1,
      stepsPerEpoch: settings.steps,
      feeds: {
        rows: [count, length, channels],
        labels: [count, classes],
        paired: [TARGET_ROWS],
        reversal: [],
      },
      nextBatch(feeds, progress): void {
        const put = (scene: SceneRows, row: number, slot: number): void => {
          copyShifted(
            scene.values.subarray(row * size, (row + 1) * size),
            channels,
            settings.shift * (2 * shifts.uniform() - 1),
            feeds.rows.subarray(slot * size),
          );
          feeds.labels.set(rowOf(labels, scene.classes[row]), slot * classes);
        };
        const drawn = fromSource?.next(SOURCE_ROWS) ?? [];
        if (target && fromTarget) {
          for (const [i, row] of fromTarget.next(TARGET_ROWS).entries()) {
            const partner =
              settings.alignmentWeight > 0 ? fromSource?.of(target.classes[row]) : undefined;
            feeds.paired[i] = Number(partner !== undefined);
            drawn[i] = partner ?? drawn[i];
            put(target, row, SOURCE_ROWS + i);
          }
        }
        for (const [slot, row] of drawn.entries()) put(source, row, slot);
        feeds.reversal[0] = settings.adversarialWeight * Math.tanh(5 * progress);
      },
    },
    options,
  );
  return mapValues({ ...parameters, ...buffers }, (_, name) => variables[name]);
}
