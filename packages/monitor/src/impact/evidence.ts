import type { Buffers, Shapes, Tensors, Variables } from '@shm/nn';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Burst } from './framing.js';

/** One source of belief about where a hit landed, over a fixed list of places. Names must not clash between sources. */
export interface Evidence {
  /** What is expected at each place. */
  readonly tables: Variables;
  readonly feeds: Shapes;
  /** Fills `feeds` for one hit. */
  measure(burst: Burst): Buffers;
  /** The log-likelihood of each place, from the tables and the feeds. */
  score(tensors: Tensors): Tensor;
}
