export * from './channels/index.js';
export type { Labelled } from './extraction.js';
export { alwaysFlat, type Fault, findFaults } from './faults.js';
export {
  type FeatureExtractor,
  type ScatteringSettings,
  sampleFeatures,
  scatteringFeatures,
} from './features.js';
export { fitMonitor, fitMonitors } from './fit-monitor.js';
export * from './impact/index.js';
export * from './long-term/index.js';
export { type Monitor, type MonitorParts, OUTSIDE, type Prediction, UNKNOWN } from './monitor.js';
export type { MonitorOptions } from './options.js';
export { decodeMonitor, encodeMonitor, type Restorers } from './storage.js';
export * from './streaming/index.js';
export { type SpadaConfiguration, spadaSetup, spadaTrial } from './tuning/spada-trial.js';
