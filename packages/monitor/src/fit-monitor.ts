import {
  type Adapter,
  classwiseAlignment,
  fitNovelty,
  heldOutAccuracy,
  toProblem,
  type Unlabelled,
} from '@shm/adapt';
import {
  checkLabel,
  checkLayout,
  checkLength,
  checkRecords,
  createRandom,
  type FitOptions,
  invalidArgument,
  type Label,
  layoutOf,
  provenanceOf,
  type Records,
  range,
  reportProgress,
  ShmError,
  selectRecords,
  stackRows,
} from '@shm/core';
import { candidateFeatures } from './default-features.js';
import { alwaysFlat, findFaults } from './faults.js';
import type { FeatureExtractor } from './features.js';
import { createMonitor, type Monitor } from './monitor.js';

/** The records to fit on, and the few choices there are. */
export interface MonitorOptions<L extends Label> extends FitOptions {
  /** Labelled, from the condition you know. Without it, `healthy` alone gives a detector. */
  readonly source?: { readonly records: Records; readonly labels: ArrayLike<L> };
  /** Unlabelled, from the new condition. */
  readonly target?: { readonly records: Records; readonly labels?: never };
  /** A few records known to be healthy in the new condition, and the source's label for that state. */
  readonly healthy?: { readonly records: Records; readonly label: L };
  /** Default: `classwiseAlignment()`. */
  readonly adapter?: Adapter;
  /** Default: scattering, with settings chosen from the source alone. */
  readonly features?: FeatureExtractor;
  /** The share of healthy records that may be called novel. Default 0.001. */
  readonly falseAlarmRate?: number;
}

/** Samples between two looks at the abort signal. */
const CHUNK_SAMPLES = 2 ** 18;
/** A later candidate must beat an earlier one by this much held-out accuracy. */
const MARGIN = 0.03;

function checkUsable(name: string, records: Records, flatChannels: readonly number[]): void {
  if (records.data.shape[0] === 0)
    throw new ShmError('NOT_ENOUGH_DATA', `${name} holds no records`);
  const [fault] = findFaults(records, flatChannels);
  if (!fault) return;
  const place = `record ${fault.record}, channel ${fault.channel}`;
  throw fault.kind === 'gap'
    ? new ShmError(
        'NON_FINITE',
        `${name} holds NaN or Infinity at ${place}, sample ${fault.sample}; leave that record out`,
      )
    : new ShmError(
        'INVALID_ARGUMENT',
        `${name} is flat at ${place}, as from a dead sensor; leave that record or channel out`,
      );
}

async function extract(
  features: FeatureExtractor,
  name: string,
  records: Records,
  options: FitOptions,
): Promise<Omit<Unlabelled, 'labels'>> {
  const [total, channels, length] = records.data.shape;
  const step = Math.ceil(CHUNK_SAMPLES / (channels * length));
  const chunks = [];
  for (let done = 0; done < total; ) {
    const indices = range(Math.min(step, total - done)).map((i) => done + i);
    chunks.push(features.extract(selectRecords(records, indices)));
    done += indices.length;
    await reportProgress(options, { stage: `${name} features`, done, total });
  }
  return { features: stackRows(...chunks), provenance: provenanceOf(records) };
}

async function chooseFeatures<L extends Label>(
  { records, labels }: NonNullable<MonitorOptions<L>['source']>,
  options: MonitorOptions<L>,
): Promise<{ features: FeatureExtractor; rows: Omit<Unlabelled, 'labels'> }> {
  const [first, ...others] = options.features ? [options.features] : candidateFeatures(records);
  const attempt = async (
    features: FeatureExtractor,
  ): Promise<{ features: FeatureExtractor; rows: Omit<Unlabelled, 'labels'>; score: number }> => {
    const rows = await extract(features, 'source', records, options);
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

/** Fits a monitor for each adapter, on features that are chosen and computed once. */
export async function fitMonitors<L extends Label>(
  adapters: readonly Adapter[],
  options: Omit<MonitorOptions<L>, 'adapter'>,
): Promise<Monitor<L>[]> {
  const { target, healthy, seed, signal, onProgress } = options ?? {};
  if (!options?.source && !healthy)
    throw invalidArgument(
      'source',
      options?.source,
      '{ records, labels }, unless healthy is given',
    );
  for (const adapter of adapters) {
    if (typeof adapter?.fit !== 'function')
      throw invalidArgument('adapter', adapter, 'an Adapter, such as spada()');
  }
  if (healthy) checkLabel('healthy.label', healthy.label);
  const known = options.source ? 'source' : 'healthy';
  const records = checkRecords(`${known}.records`, (options.source ?? healthy)?.records as Records);
  const source = options.source ?? {
    records,
    labels: range(records.data.shape[0]).map(() => healthy?.label as L),
  };
  checkLength('source.labels', source.labels, records.data.shape[0], 'record');
  const layout = layoutOf(records);
  const flatChannels = alwaysFlat(records);
  for (const [name, part] of Object.entries({ source: options.source, target, healthy })) {
    if (!part) continue;
    checkLayout(`${name}.records`, part.records, layout, `the ${known}`);
    checkUsable(`${name}.records`, part.records, flatChannels);
  }

  const { features, rows } = await chooseFeatures(source, options);
  const { problem, classes } = toProblem({
    source: { ...rows, labels: source.labels },
    target:
      target && options.source && (await extract(features, 'target', target.records, options)),
    healthy: healthy && {
      ...(options.source ? await extract(features, 'healthy', healthy.records, options) : rows),
      label: healthy.label,
    },
  });
  const noveltyModel = fitNovelty(problem, options.falseAlarmRate ?? 0.001, createRandom(seed));
  const monitors: Monitor<L>[] = [];
  for (const adapter of adapters) {
    const { classifier, summary, trace } = await adapter.fit(problem, { seed, signal, onProgress });
    monitors.push(
      createMonitor({
        classes,
        healthyLabel: healthy?.label,
        layout,
        flatChannels,
        features,
        classifier,
        noveltyModel,
        method: options.source ? adapter.name : 'novelty detection',
        summary: options.source
          ? summary
          : `Records too far from the ${rows.features.rows} healthy ones are called unknown.`,
        trace,
      }),
    );
  }
  return monitors;
}

/**
 * Fits a monitor for a new condition. The defaults need no tuning, and adapt only as far as the
 * target's records support.
 * @example
 * const monitor = await fitMonitor({ source: { records, labels }, target: { records: fresh } });
 * monitor.predict(fresh).labels;
 */
export async function fitMonitor<L extends Label>(options: MonitorOptions<L>): Promise<Monitor<L>> {
  const [monitor] = await fitMonitors([options?.adapter ?? classwiseAlignment()], options);
  return monitor;
}
