export { type ImpactLevel, PANEL, PANEL_CELLS, type PanelScene } from './scenes.js';
export {
  type PanelHitOptions,
  type PanelHits,
  type PanelOptions,
  simulatePanelHits,
  simulatePanelRecord,
  type TimedBlow,
} from './simulate.js';
