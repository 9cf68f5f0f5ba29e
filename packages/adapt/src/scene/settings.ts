import { checkChoice, checkInteger, checkNumber, checkPositive, type Label } from '@shm/core';
import type { TrainOptions } from '@shm/nn';

/** How each training row is disturbed afresh at every step. */
export interface Augmentation {
  /** The largest shift in time, in samples. Default 0. */
  readonly shift?: number;
  /** The standard deviation of each channel's log gain. Default 0.1. */
  readonly gain?: number;
  /** The size of added noise, as a share of the row's own. Default 0.3. */
  readonly noise?: number;
}

/** What every way of training a scene network takes. */
export interface SceneTrainingOptions<L extends Label = Label> extends TrainOptions {
  /** `published` turns off augmentation and class-wise alignment, unless they are given. Default `extended`. */
  readonly recipe?: 'extended' | 'published';
  /** Default: 1200 to pre-train, and otherwise 300. */
  readonly steps?: number;
  /** Where AdamW's rate starts; it falls linearly to 0. Default 0.004. */
  readonly learningRate?: number;
  readonly augmentation?: Augmentation;
  /** How alike two different classes are, from 0 to 1. A row's label is shared out in that proportion. */
  readonly likeness?: (a: L, b: L) => number;
}

/** Settings of {@link calibrateScene}. */
export interface CalibrationOptions<L extends Label = Label> extends SceneTrainingOptions<L> {
  /** μ of Eq. 16. Default 2. */
  readonly targetWeight?: number;
  /** λ of Eq. 16, which the gradient reversal rises to. Default 0.03. */
  readonly adversarialWeight?: number;
  /** Draws each new row towards a base row of its class, in the latent space. Default 0.3. */
  readonly alignmentWeight?: number;
}

export type SceneSettings = Required<
  Augmentation &
    Pick<
      CalibrationOptions,
      'steps' | 'learningRate' | 'targetWeight' | 'adversarialWeight' | 'alignmentWeight'
    >
>;

export function sceneSettings<L extends Label>(
  options: CalibrationOptions<L>,
  steps: number,
): SceneSettings {
  const extended = Number(
    checkChoice('recipe', options.recipe ?? 'extended', ['extended', 'published']) === 'extended',
  );
  const { shift = 0, gain = 0.1 * extended, noise = 0.3 * extended } = options.augmentation ?? {};
  return {
    steps: checkInteger('steps', options.steps ?? steps, 1),
    learningRate: checkPositive('learningRate', options.learningRate ?? 0.004),
    shift: checkNumber('augmentation.shift', shift, 0),
    gain: checkNumber('augmentation.gain', gain, 0, 5),
    noise: checkNumber('augmentation.noise', noise, 0, 100),
    targetWeight: checkNumber('targetWeight', options.targetWeight ?? 2, 0),
    adversarialWeight: checkNumber('adversarialWeight', options.adversarialWeight ?? 0.03, 0),
    alignmentWeight: checkNumber('alignmentWeight', options.alignmentWeight ?? 0.3 * extended, 0),
  };
}
