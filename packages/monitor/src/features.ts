import {
  describeValue,
  type Matrix,
  type PlainData,
  type RecordLayout,
  type Records,
  range,
  recordRows,
  type Saved,
  ShmError,
} from '@shm/core';
import { createScattering, type Scattering, type ScatteringFeatureOptions } from '@shm/dsp';
import { autoregressiveFeatures } from './long-term/features/autoregressive.js';
import { modalFeatures } from './long-term/features/modal.js';
import { restoreStretchFeatures, type StretchState } from './long-term/features/stretch.js';

/** Turns records into rows of numbers. Its `kind` and `state` are what gets saved. */
export interface FeatureExtractor extends Saved {
  /** What the features are, for a report. */
  readonly description: string;
  /** A row for each record, which must not depend on the other records. */
  extract(records: Records): Matrix;
  /** The extractor under which a signal slowed by `factor` gives the original's features. */
  stretched?(factor: number): FeatureExtractor;
  /** Where each column comes from, to explain a decision. `frequency` is in Hz. */
  describe?(layout: RecordLayout): { channel: number; frequency?: number }[];
}

/** Settings of {@link scatteringFeatures}. */
export interface ScatteringSettings extends ScatteringFeatureOptions {
  readonly J: number;
  /** Default 8. */
  readonly Q?: number;
  /** Default 2. */
  readonly order?: number;
  /** As for `createScattering`. Default 1. */
  readonly stretch?: number;
}

/**
 * Wavelet scattering of every channel.
 * @example
 * await fitMonitor({ source, target, features: scatteringFeatures({ J: 6, Q: 2 }) });
 */
export function scatteringFeatures(settings: ScatteringSettings): FeatureExtractor {
  // Every default is saved, so that a later change of default cannot change a stored model.
  const {
    J,
    Q = 8,
    order = 2,
    stretch = 1,
    standardise = true,
    log = true,
    epsilon = 1e-6,
    timeMean = true,
  } = settings;
  const state = { J, Q, order, stretch, standardise, log, epsilon, timeMean };
  let planned: { length: number; scattering: Scattering } | undefined;
  return {
    kind: 'scattering',
    state,
    description: `${log ? 'log ' : ''}scattering (J = ${J}, Q = ${Q}, order ${order}), ${timeMean ? 'averaged over time' : 'frame by frame'}, amplitude ${standardise ? 'removed' : 'kept'}`,
    extract(records: Records): Matrix {
      const length = records.data.shape[2];
      if (planned?.length !== length)
        planned = { length, scattering: createScattering({ length, J, Q, order, stretch }) };
      return planned.scattering.features(records, state);
    },
    describe({ length, channelCount, sampleRate }) {
      const { paths, frames } = createScattering({ length, J, Q, order, stretch, sampleRate });
      const frequencies = paths.flatMap((path) =>
        range(timeMean ? 1 : frames).map(() => path.frequencies[0]),
      );
      return range(channelCount).flatMap((channel) =>
        frequencies.map((frequency) => ({ channel, frequency })),
      );
    },
    // Frames do not move with the wavelets.
    ...(timeMean && {
      stretched: (factor: number) => scatteringFeatures({ ...state, stretch: factor }),
    }),
  };
}

/**
 * The samples themselves: for records that are features already.
 * @example
 * sampleFeatures().extract(records).columns; // 2048
 */
export function sampleFeatures(): FeatureExtractor {
  return {
    kind: 'samples',
    state: null,
    description: 'the samples themselves',
    extract: recordRows,
    describe: ({ length, channelCount }) =>
      range(channelCount * length).map((i) => ({ channel: Math.floor(i / length) })),
  };
}

/** Brings the built-in extractors back from their saved state, by kind. */
export const EXTRACTORS: Readonly<Record<string, (state: PlainData) => FeatureExtractor>> = {
  scattering: (state) => scatteringFeatures(state as unknown as ScatteringSettings),
  samples: sampleFeatures,
  autoregressive: (state) => autoregressiveFeatures(state as { order: number }),
  modal: (state) => modalFeatures(state as { frequencies: number[] }),
  stretch: (state) => restoreStretchFeatures(state as StretchState),
};

/** What `features` makes of `records`, if that is a row for each. */
export function extractChecked(features: FeatureExtractor, records: Records): Matrix {
  const [rows, count] = [features.extract(records), records.data.shape[0]];
  if (rows?.data instanceof Float64Array && rows.rows === count) return rows;
  throw new ShmError(
    'SHAPE_MISMATCH',
    `the feature extractor ${describeValue(features.kind)} must give a Matrix, as toMatrix returns, with a row for each of the ${count} records`,
  );
}
