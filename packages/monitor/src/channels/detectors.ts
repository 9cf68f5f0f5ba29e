import {
  createMatrix,
  type Matrix,
  mapMatrix,
  mean,
  type Records,
  rowOf,
  rowsOf,
  toLists,
} from '@shm/core';
import { type ConvolutionForm, convolveSpectra } from '@shm/generative';
import { createInference, openSession, type Session, type Trained, type Variables } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { type Intake, takeIn } from './intake.js';
import { type Architecture, createNetwork } from './network.js';
import type { SensorFault } from './sensor-faults.js';

/** What a channel says of its own joint. */
export type ChannelLabel = 'healthy' | 'damaged';

/** A decision for each channel of each record, in the order of `layout`. */
export interface ChannelPrediction {
  /** `[record][channel]`; `null` for a sensor fault. */
  readonly labels: (ChannelLabel | null)[][];
  /** `[record][channel]`: the probability of damage, were both states equally likely. NaN for a sensor fault. */
  readonly probabilities: number[][];
  /** Why each `null` is there. */
  readonly faults: SensorFault[];
}

/** All that is saved. */
export type DetectorState = Intake & {
  readonly architecture: Architecture;
  readonly variables: Variables;
  /** For networks trained on convolved spectra: the healthy spectra that a record under test is convolved with. */
  readonly convolution?: {
    readonly form: ConvolutionForm;
    readonly references: readonly Float32Array[];
  };
};

/** Fitted, immutable detectors, one for each channel. */
export interface ChannelDetectors extends Pick<DetectorState, 'layout' | 'grid'> {
  readonly classes: readonly ChannelLabel[];
  readonly healthyLabel: ChannelLabel;
  readonly state: DetectorState;
  /** Each epoch's losses, with minus the validation loss as its score. It is not saved. */
  readonly history?: Omit<Trained, 'variables'>;
  /**
   * Decides records of the training's duration, at any sample rate that covers `grid`, in any unit of
   * acceleration, velocity or displacement. Channels are matched by name where they have names.
   */
  predict(records: Records): ChannelPrediction;
}

/** Gives `[record, channel]` probabilities for `[record, channel, bin]` spectra. */
export type Scorer = (spectra: Float32Array, faults?: readonly SensorFault[]) => Matrix;

export function scorerOf(session: Session, architecture: Architecture): Scorer {
  const { channels, bins } = architecture;
  const size = channels * bins;
  const network = createNetwork(architecture);
  // Whether each sensor is sound rides along as the last columns, because inference takes one matrix.
  const infer = createInference(session, (x, pass) => {
    const [spectra, sound] = tf.split(x, [size, channels], 1);
    return { probabilities: network.probabilities(network.run(spectra, pass, sound).logits) };
  });
  return (spectra, faults = []) => {
    const rows = createMatrix(spectra.length / size, size + channels);
    for (const [r, row] of rowsOf(rows).entries())
      row.fill(1, size).set(spectra.subarray(r * size, (r + 1) * size));
    for (const { record, channel } of faults) rowOf(rows, record)[size + channel] = 0;
    return infer(rows).probabilities;
  };
}

/** The mean over the references of what `score` says of the convolved spectra. */
function convolving(
  score: Scorer,
  { form, references }: NonNullable<DetectorState['convolution']>,
  bins: number,
): Scorer {
  return (spectra, faults) => {
    const hybrids = new Float32Array(spectra.length);
    const each = references.map((reference) => {
      for (let at = 0; at < spectra.length; at += reference.length)
        convolveSpectra(
          spectra.subarray(at, at + reference.length),
          reference,
          { form, bins },
          hybrids.subarray(at),
        );
      return score(hybrids, faults);
    });
    return mapMatrix(each[0], (_, r, c) =>
      mean(each.map((probabilities) => rowOf(probabilities, r)[c])),
    );
  };
}

export function createDetectors(
  state: DetectorState,
  history?: ChannelDetectors['history'],
): ChannelDetectors {
  const { architecture, convolution, layout, grid } = state;
  const plain = scorerOf(openSession(state.variables), architecture);
  const score = convolution ? convolving(plain, convolution, grid.bins) : plain;
  const predict = (records: Records): ChannelPrediction => {
    const { spectra, faults } = takeIn(records, state);
    const probabilities = toLists(score(spectra, faults));
    for (const { record, channel } of faults) {
      // The centralised classifier reads every channel, so one fault spoils them all.
      if (architecture.states) probabilities[record].fill(Number.NaN);
      else probabilities[record][channel] = Number.NaN;
    }
    const labels = probabilities.map((row) =>
      row.map((p) => (Number.isNaN(p) ? null : p > 0.5 ? 'damaged' : 'healthy')),
    );
    return { labels, probabilities, faults };
  };
  return Object.freeze({
    layout,
    grid,
    classes: Object.freeze(['healthy', 'damaged'] as const),
    healthyLabel: 'healthy',
    state,
    history,
    predict,
  });
}
