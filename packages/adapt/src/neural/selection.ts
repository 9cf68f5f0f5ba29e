import {
  type Matrix,
  partition,
  type Random,
  range,
  selectRows,
  softmaxRows,
  sum,
} from '@shm/core';
import { createInference, type Forward, type Inference, type Session } from '@shm/nn';
import type { Unlabelled } from '../adapter.js';
import type { Scorer } from '../scores.js';
import { type Domain, prototypesName } from './prototypes.js';

/** Choosing the checkpoint on held-out target rows. */
export interface Selection {
  readonly scorer: Scorer;
  /** The share of the target that is held out, half for subset A and half for B. */
  readonly fraction: number;
}

/** The rows to adapt on, then subsets A and B. No label is used. */
export function holdOutTarget(
  { features, provenance }: Unlabelled,
  classCount: number,
  fraction: number,
  random: Random,
): number[][] {
  const origin = provenance ?? { count: features.rows };
  const recordings = origin.recording ?? range(origin.count);
  const distinct = new Set(recordings).size;
  // With under two recordings a class, holding one out would take its class out of training.
  // Each is then cut into blocks of time, as the only recording of a class always is.
  const strata = distinct < 2 * classCount && distinct < origin.count ? recordings : undefined;
  return partition(origin, strata, [1 - fraction, fraction / 2, fraction / 2], random);
}

export function readPrototypes(session: Session, domain: Domain): Matrix {
  const { shape, data } = session.read(prototypesName(domain));
  return { rows: shape[0], columns: shape[1], data: new Float64Array(data) };
}

/** Scores a session's current weights: the sum over the subsets, or undefined without any. */
export function checkpointScorer(
  scorer: Scorer,
  forward: Forward,
  features: Matrix,
  subsets: readonly number[][],
): (session: Session) => number | undefined {
  const held = subsets.filter((rows) => rows.length > 0).map((rows) => selectRows(features, rows));
  let inference: Inference | undefined;
  return (session) => {
    if (held.length === 0) return undefined;
    inference ??= createInference(session, forward);
    const prototypes = {
      sourcePrototypes: readPrototypes(session, 'source'),
      targetPrototypes: readPrototypes(session, 'target'),
    };
    return sum(
      held
        .map(inference)
        .map(({ latent, logits }) =>
          scorer({ ...prototypes, latent, probabilities: softmaxRows(logits) }),
        ),
    );
  };
}
