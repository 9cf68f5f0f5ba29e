export type { WatchAlarm } from './alarm.js';
export type { Charts, Limits } from './charts.js';
export type { EnvironmentMethod } from './environment/choice.js';
export { autoregressiveFeatures } from './features/autoregressive.js';
export { modalFeatures } from './features/modal.js';
export { stretchFeatures } from './features/stretch.js';
export type { Observed } from './observations.js';
export { type ModeTrack, type TrackingOptions, trackModes } from './tracking.js';
export {
  createWatch,
  restoreWatch,
  type Watch,
  type WatchDecision,
  type WatchOptions,
} from './watch.js';
export type { WatchState } from './watch-state.js';
export { decodeWatch, encodeWatch } from './watch-storage.js';
