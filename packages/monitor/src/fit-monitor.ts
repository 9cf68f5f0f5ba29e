import {
  type Adapter,
  classwiseAlignment,
  type NoveltyModel,
  noveltyFitter,
  type Problem,
  runAdapter,
  sourceDistances,
  toProblem,
} from '@shm/adapt';
import {
  checkLabel,
  checkLayout,
  checkLength,
  checkRecords,
  createRandom,
  invalidArgument,
  type Label,
  layoutOf,
} from '@shm/core';
import { findStretch } from './compensation.js';
import { candidateFeatures } from './default-features.js';
import { chooseFeatures, extractRows, type Labelled } from './extraction.js';
import { alwaysFlat, checkUsable } from './faults.js';
import type { FeatureExtractor } from './features.js';
import { fitOnHealthy } from './long-term/fit.js';
import { createMonitor, type Monitor } from './monitor.js';
import { checkSpelling, type MonitorOptions, noveltySettings } from './options.js';
import { poolSources } from './sources.js';

interface Prepared {
  readonly features: FeatureExtractor;
  readonly problem: Problem;
  readonly noveltyModel: NoveltyModel;
}

/** Checks every set of records, and returns the source as one set. */
function checkOptions<L extends Label>(
  options: MonitorOptions<L>,
): { source: Labelled<L>; flatChannels: number[] } {
  const { target, healthy } = options ?? {};
  const source = Array.isArray(options?.source)
    ? poolSources<L>(options.source)
    : (options?.source as Labelled<L> | undefined);
  if (!source)
    throw invalidArgument('source', source, '{ records, labels }, unless healthy is given');
  if (healthy) checkLabel('healthy.label', healthy.label);
  const records = checkRecords('source.records', source.records);
  checkLength('source.labels', source.labels, records.data.shape[0], 'record');
  const flatChannels = alwaysFlat(records);
  for (const [name, part] of Object.entries({ source, target, healthy })) {
    if (!part) continue;
    checkLayout(`${name}.records`, part.records, layoutOf(records), 'the source');
    checkUsable(`${name}.records`, part.records, flatChannels);
  }
  return { source, flatChannels };
}

function describeStretch(stretch: number): string {
  if (stretch === 1) return '';
  const change = 100 * (1 / stretch - 1);
  return `Frequencies are ${Math.abs(change).toFixed(1)}% ${change < 0 ? 'lower' : 'higher'} in the new condition, which the features allow for. `;
}

/**
 * Fits a monitor for each adapter, on features that are chosen and computed once.
 * @example
 * const [plain, aligned] = await fitMonitors([sourceOnly(), coral()], { source, target });
 */
export async function fitMonitors<L extends Label>(
  adapters: readonly Adapter[],
  options: Omit<MonitorOptions<L>, 'adapter'>,
): Promise<Monitor<L>[]> {
  checkSpelling(options);
  if (options?.healthy && !options.source) {
    const detector = await fitOnHealthy(options.healthy, options);
    return adapters.map(() => detector);
  }
  const { source, flatChannels } = checkOptions(options);
  for (const adapter of adapters) {
    if (typeof adapter?.fit !== 'function')
      throw invalidArgument('adapter', adapter, 'an Adapter, such as spada()');
  }
  const { healthy, seed } = options;
  const { falseAlarmRate, measure } = noveltySettings(options);
  const random = createRandom(seed);
  const chosen = await chooseFeatures(
    options.features ? [options.features] : candidateFeatures(source.records),
    source,
    options,
  );
  const known = { ...chosen.rows, labels: source.labels };
  const { problem: bare, classes } = toProblem({
    source: known,
    healthy: healthy && { ...chosen.rows, label: healthy.label },
  });

  const { stretched } = chosen.features;
  const probe = healthy ?? options.target;
  const found =
    stretched && probe && adapters.some(({ compensate }) => compensate)
      ? await findStretch(
          stretched,
          probe.records,
          sourceDistances(bare, bare.healthy?.class),
          random.fork('stretch'),
          options,
        )
      : 1;

  let noveltyFor: ReturnType<typeof noveltyFitter> | undefined;
  const prepare = async (stretch: number): Promise<Prepared> => {
    const features = stretched && stretch !== 1 ? stretched(stretch) : chosen.features;
    const { problem: fresh } = toProblem({
      source: known,
      target:
        options.target && (await extractRows(features, 'target', options.target.records, options)),
      healthy: healthy && {
        ...(await extractRows(features, 'healthy', healthy.records, options)),
        label: healthy.label,
      },
    });
    // The same source object lets its model be fitted once.
    const problem = { ...fresh, source: bare.source };
    noveltyFor ??= noveltyFitter(problem, falseAlarmRate, random.fork('novelty'), measure);
    return { features, problem, noveltyModel: noveltyFor(problem.healthy?.features) };
  };
  const prepared = new Map<number, Prepared>();
  const monitors: Monitor<L>[] = [];
  for (const adapter of adapters) {
    const stretch = adapter.compensate ? found : 1;
    if (!prepared.has(stretch)) prepared.set(stretch, await prepare(stretch));
    const { problem, ...parts } = prepared.get(stretch) as Prepared;
    const { classifier, summary, evidence, trace } = await runAdapter(adapter, problem, options);
    monitors.push(
      createMonitor({
        ...parts,
        method: adapter.name,
        summary: describeStretch(stretch) + summary,
        classes,
        healthyLabel: healthy?.label,
        layout: layoutOf(source.records),
        flatChannels,
        classifier,
        evidence,
        trace,
      }),
    );
  }
  return monitors;
}

/**
 * Fits a monitor for a new condition. The defaults need no tuning, and adapt only as far as the
 * target's records support.
 * @throws `SHAPE_MISMATCH` or `SAMPLE_RATE_MISMATCH` if the sets differ in layout. With a source,
 * `NON_FINITE` for a gap and `INVALID_ARGUMENT` for a dead channel.
 * @example
 * const monitor = await fitMonitor({ source: { records, labels }, target });
 * monitor.predict(target.records).labels.slice(0, 2); // ['healthy', 'cracked']
 * @example
 * // With healthy records alone, it removes the environment by their `time` and `conditions`.
 * const { novelty } = (await fitMonitor({ healthy })).predict(nextDay);
 */
export async function fitMonitor<L extends Label>(options: MonitorOptions<L>): Promise<Monitor<L>> {
  const [monitor] = await fitMonitors([options?.adapter ?? classwiseAlignment()], options);
  return monitor;
}
