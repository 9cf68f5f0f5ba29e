import { linearClassifier } from '@shm/adapt';
import {
  argmax,
  argmin,
  checkChoice,
  checkLabel,
  checkRecords,
  createMatrix,
  type Label,
  layoutOf,
  type Records,
  reportProgress,
  ShmError,
} from '@shm/core';
import { candidateFeatures } from '../default-features.js';
import { extractRows } from '../extraction.js';
import { type FeatureExtractor, type ScatteringSettings, scatteringFeatures } from '../features.js';
import { createMonitor, type Monitor } from '../monitor.js';
import { type MonitorOptions, noveltySettings } from '../options.js';
import { createBaseline, describeBaseline, fitBaseline } from './baseline.js';
import { DAY } from './environment/regression.js';
import { referenceRecords } from './features/reference.js';
import { inTimeOrder, observe, sensorsOf } from './observations.js';

/** About how many times a fit of the baseline pauses. */
const STEPS = 8;

/** Over weeks of changing wind and weather, second-order scattering adds far more noise and cost than evidence. */
function defaultFeatures(healthy: Records): FeatureExtractor {
  const [features] = candidateFeatures(referenceRecords(healthy, 64));
  const { time = [] } = healthy;
  const isLong = time[argmax(time)] - time[argmin(time)] >= 7 * DAY;
  return isLong && features.kind === 'scattering'
    ? scatteringFeatures({ ...(features.state as unknown as ScatteringSettings), order: 1 })
    : features;
}

/** Fits a detector on healthy records alone, in any order, passing over their gaps and dead channels. */
export async function fitOnHealthy<L extends Label>(
  healthy: NonNullable<MonitorOptions<L>['healthy']>,
  options: Omit<MonitorOptions<L>, 'adapter'>,
): Promise<Monitor<L>> {
  const label = checkLabel('healthy.label', healthy.label) as L;
  const records = checkRecords('healthy.records', healthy.records);
  const { data, sampleRate, time, recording, conditions } = records;
  if (data.shape[0] === 0)
    throw new ShmError('NOT_ENOUGH_DATA', 'healthy.records holds no records');
  const settings = {
    environment: checkChoice('environment', options.environment ?? 'auto', [
      'auto',
      'none',
      'regression',
      'pca',
      'cointegration',
    ]),
    ...noveltySettings(options),
    seed: options.seed ?? 0,
  };
  const features = options.features ?? defaultFeatures(records);
  const sensors = sensorsOf(records, features);
  const tolerant = {
    ...features,
    extract: (chunk: Records) => observe(chunk, features, sensors).rows,
  };
  const { features: rows } = await extractRows(tolerant, 'healthy', records, options);
  const steps = fitBaseline({
    observations: inTimeOrder({ rows, time, recording, conditions }),
    sensors,
    duration: data.shape[2] / sampleRate,
    settings,
  });
  let step = steps.next();
  for (let done = 1; !step.done; done++) {
    await reportProgress(options, { stage: 'baseline', done: Math.min(done, STEPS), total: STEPS });
    step = steps.next();
  }
  const zeros = new Float64Array(rows.columns);
  return createMonitor({
    classes: [label],
    healthyLabel: label,
    layout: layoutOf(records),
    flatChannels: sensors.flatChannels,
    features,
    // With one class there is nothing to tell apart.
    classifier: linearClassifier({
      scaling: { mean: zeros, scale: zeros.map(() => 1) },
      weights: createMatrix(1, rows.columns),
      bias: new Float64Array(1),
    }),
    noveltyModel: step.value.detector.novelty,
    baseline: createBaseline(step.value),
    method: 'novelty detection',
    summary: describeBaseline(step.value),
  });
}
