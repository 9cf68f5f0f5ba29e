export {
  type Executor,
  inProcess,
  type Metrics,
  type Trial,
  type TrialFunction,
} from './executor.js';
export {
  type Journal,
  runSearch,
  type SearchOptions,
  type SearchResult,
  type Standing,
} from './run.js';
export { type Configuration, SPADA_SPACE, type Space, sampleSpace } from './space.js';
