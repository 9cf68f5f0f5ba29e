import {
  argmaxRows,
  createMatrix,
  groupBy,
  type Matrix,
  mapMatrix,
  mean,
  pick,
  type Random,
  range,
  selectRows,
  type TraceDomain,
  type TraceSnapshot,
  toLists,
} from '@shm/core';
import { createInference, type Forward, type Inference, type Session } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import type { Classified } from '../adapter.js';
import {
  assignSource,
  assignTarget,
  type Domain,
  type PrototypeSettings,
  predictionEntropy,
  seenName,
} from './prototypes.js';
import { readPrototypes } from './selection.js';

/** Ten rows a class, within limits that bound the trace whatever the size of the data. */
const sampleSize = (classCount: number): number => Math.min(Math.max(10 * classCount, 128), 512);

/** Looks at a fixed sample of both domains. It draws nothing from the streams that training uses. */
export function snapshotTaker(
  forward: Forward,
  settings: PrototypeSettings,
  source: Classified,
  target: Matrix,
  random: Random,
): (session: Session, epoch: number) => TraceSnapshot {
  const size = sampleSize(new Set(source.classes).size);
  const sample = (rows: readonly number[]): number[] => rows.slice(0, size).sort((a, b) => a - b);
  // The classes take turns, so that a rare one is not missed.
  const turns = [
    ...groupBy(random.shuffled(range(source.features.rows)), (row) => source.classes[row]).values(),
  ].flatMap((rows) => rows.map((row, turn) => ({ row, turn })));
  const sourceRows = sample(turns.sort((a, b) => a.turn - b.turn).map(({ row }) => row));
  const labels = pick(source.classes, sourceRows);
  const { columns } = target;
  // The label rides along as a last column, because inference takes one matrix.
  const withLabels = (rows: Matrix, classes: readonly number[]): Matrix =>
    mapMatrix(createMatrix(rows.rows, columns + 1), (_, r, c) =>
      c < columns ? rows.data[r * columns + c] : (classes[r] ?? 0),
    );
  const inputs = {
    source: withLabels(selectRows(source.features, sourceRows), labels),
    target: withLabels(selectRows(target, sample(random.shuffled(range(target.rows)))), []),
  };

  const view: Forward = (x, pass) => {
    const [features, label] = tf.split(x, [columns, 1], 1);
    const { latent, logits } = forward(features, pass);
    const oneHot = tf.cast(tf.equal(label, tf.range(0, logits.shape[1] as number)), 'float32');
    const asTarget = assignTarget(latent, logits, settings, pass);
    return {
      latent,
      logits,
      entropy: predictionEntropy(logits, settings.temperature),
      gate: asTarget.gate,
      target: asTarget.attention,
      source: assignSource(latent, oneHot, settings, pass).attention,
    };
  };
  let infer: Inference | undefined;

  return (session, epoch) => {
    infer ??= createInference(session, view);
    const seen = { source: infer(inputs.source), target: infer(inputs.target) };
    const describe = (domain: Domain): TraceDomain => {
      const met = session.read(seenName(domain)).data;
      return {
        prototypes: toLists(readPrototypes(session, domain)).map((prototype, k) =>
          met[k] ? prototype : null,
        ),
        latent: toLists(seen[domain].latent),
        classes: domain === 'source' ? labels : argmaxRows(seen.target.logits),
        entropy: Array.from(seen[domain].entropy.data),
        confident: Array.from(seen[domain].gate.data, (gate) => domain === 'source' || gate > 0),
        attention: Array.from(seen[domain][domain].data),
      };
    };
    return {
      epoch,
      source: describe('source'),
      target: describe('target'),
      coverage: mean(seen.target.gate.data),
    };
  };
}
