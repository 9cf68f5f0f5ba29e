import { heldOutAccuracy, toProblem, type Unlabelled } from '@shm/adapt';
import {
  createRandom,
  type FitOptions,
  type Label,
  provenanceOf,
  type Records,
  range,
  reportProgress,
  selectRecords,
  stackRows,
} from '@shm/core';
import type { FeatureExtractor } from './features.js';
import { extractChecked } from './features.js';

/** Samples between two looks at the abort signal. */
const CHUNK_SAMPLES = 2 ** 18;
/** A later candidate must beat an earlier one by this much held-out accuracy. */
const MARGIN = 0.03;

/** Records, and the state of each. */
export interface Labelled<L extends Label> {
  readonly records: Records;
  readonly labels: ArrayLike<L>;
}

type Rows = Omit<Unlabelled, 'labels'>;

interface Choice {
  readonly features: FeatureExtractor;
  readonly rows: Rows;
  readonly score: number;
}

export async function extractRows(
  features: FeatureExtractor,
  name: string,
  records: Records,
  options: FitOptions,
): Promise<Rows> {
  const [total, channels, length] = records.data.shape;
  const step = Math.ceil(CHUNK_SAMPLES / (channels * length));
  const chunks = [];
  for (let done = 0; done < total; ) {
    const indices = range(Math.min(step, total - done)).map((i) => done + i);
    chunks.push(extractChecked(features, selectRecords(records, indices)));
    done += indices.length;
    await reportProgress(options, { stage: `${name} features`, done, total });
  }
  return { features: stackRows(...chunks), provenance: provenanceOf(records) };
}

/** The first of `candidates`, unless a later one clearly tells the source's classes apart better. */
export async function chooseFeatures<L extends Label>(
  [first, ...others]: readonly FeatureExtractor[],
  { records, labels }: Labelled<L>,
  options: FitOptions,
): Promise<Choice> {
  const attempt = async (features: FeatureExtractor): Promise<Choice> => {
    const rows = await extractRows(features, 'source', records, options);
    const score =
      others.length > 0
        ? heldOutAccuracy(
            toProblem({ source: { ...rows, labels } }).problem,
            createRandom(options.seed),
          )
        : 1;
    return { features, rows, score };
  };
  let best = await attempt(first);
  for (const features of others) {
    if (!(best.score + MARGIN < 1)) break;
    const next = await attempt(features);
    if (next.score > best.score + MARGIN) best = next;
  }
  return best;
}
