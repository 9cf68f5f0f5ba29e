export {
  calibrateScene,
  fineTuneScene,
  fitFcn,
  pretrainScene,
  type SceneData,
  type SceneOptions,
} from './fit.js';
export {
  decodeScene,
  encodeScene,
  pruneScene,
  restoreScene,
  type SceneModel,
  type ScenePrediction,
  type SceneState,
} from './model.js';
export type { SceneBlock } from './network.js';
export type { Amplitude } from './rows.js';
export type { Augmentation, CalibrationOptions, SceneTrainingOptions } from './settings.js';
