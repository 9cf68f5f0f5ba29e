export type { Chunk, ChunkSamples } from './chunks.js';
export {
  createStreamer,
  type Decision,
  type Streamable,
  type Streamer,
  type StreamOptions,
  type Verdicts,
} from './streamer.js';
export { type ChunkSource, createDecisionStream, streamDecisions } from './streams.js';
