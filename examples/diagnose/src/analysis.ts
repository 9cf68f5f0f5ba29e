import { join } from 'node:path';
import { type Adapter, sourceOnly } from '@shm/adapt';
import {
  argmax,
  groupBy,
  type Matrix,
  pick,
  type Records,
  range,
  selectRecords,
  splitByRecording,
} from '@shm/core';
import {
  type Comparison,
  describeComparison,
  percent,
  renderReport,
  scoreComparison,
} from '@shm/interpret';
import { writeAtomically } from '@shm/io/node';
import { type FeatureExtractor, fitMonitors, type Monitor } from '@shm/monitor';
import { saveMonitor } from '@shm/monitor/node';
import { showProgress } from './progress.js';

/** Windows, with the label of each where it is known. */
export interface Labelled {
  readonly records: Records;
  readonly labels: readonly (string | null)[];
}

/** What to fit, and how to describe it. */
export interface Job {
  readonly title: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly source: Labelled;
  readonly target?: Labelled;
  readonly healthy?: { readonly records: Records; readonly label: string };
  /** The first is saved as the model. */
  readonly adapters: readonly Adapter[];
}

export interface OutputOptions {
  readonly seed: number;
  readonly out: string;
  readonly json?: boolean;
}

const PLOTTED_PER_CLASS = 8;

function subset({ records, labels }: Labelled, rows: readonly number[]): Labelled {
  return { records: selectRecords(records, rows), labels: pick(labels, rows) };
}

/** Holds out 40% of the labelled recordings for scoring. Without any, every record is judged. */
function holdOut(data: Labelled, seed: number): { fitted: Labelled; judged: Labelled } {
  const known = range(data.labels.length).filter((row) => data.labels[row] !== null);
  const labelled = subset(data, known);
  const { train, test } = splitByRecording(labelled.records, {
    labels: labelled.labels as string[],
    testFraction: 0.4,
    seed,
  });
  if (test.length === 0) return { fitted: data, judged: data };
  const unknown = range(data.labels.length).filter((row) => data.labels[row] === null);
  return {
    fitted: subset(data, [...pick(known, train), ...unknown]),
    judged: subset(labelled, test),
  };
}

function compare(
  monitors: readonly Monitor<string>[],
  source: Labelled,
  judged: Labelled,
): Comparison {
  const [{ features, classes }] = monitors;
  const spaced = (rows: readonly number[]): number[] =>
    rows.filter((_, i) => i % Math.ceil(rows.length / PLOTTED_PER_CLASS) === 0);
  const shown = subset(
    source,
    [...groupBy(range(source.labels.length), (row) => source.labels[row]).values()].flatMap(spaced),
  );
  const sourceRows = (features.stretched?.(1) ?? features).extract(shown.records);
  const extracted = new Map<FeatureExtractor, Matrix>();
  const methods = monitors.map(
    ({ method, summary, trace, classifier, decide, features: own }, i) => {
      const judgedRows = extracted.get(own) ?? own.extract(judged.records);
      extracted.set(own, judgedRows);
      showProgress({ stage: 'scoring', done: i + 1, total: monitors.length });
      const { labels, probabilities } = decide(judgedRows);
      const embed = (rows: Matrix): Matrix => classifier.embed?.(rows) ?? rows;
      return {
        name: method,
        summary,
        trace,
        predicted: labels,
        source: {
          points: embed(sourceRows),
          classes: shown.labels.map((label) => classes.indexOf(label as string)),
        },
        target: { points: embed(judgedRows), classes: probabilities.map(argmax) },
      };
    },
  );
  return { classes, actual: judged.labels, methods };
}

/** Fits the job's methods beside source only, and writes the model, the report and the result. */
export async function analyse(job: Job, { seed, out, json }: OutputOptions): Promise<void> {
  const { target, healthy } = job;
  const { fitted, judged } = holdOut(target ?? job.source, seed);
  const baseline = sourceOnly();
  const adapters =
    (target || healthy) && job.adapters[0].name !== baseline.name
      ? [...job.adapters, baseline]
      : job.adapters;
  const fitOn = (source: Labelled, methods: readonly Adapter[]): Promise<Monitor<string>[]> =>
    fitMonitors(methods, {
      source: { records: source.records, labels: source.labels as string[] },
      target: target && { records: fitted.records },
      healthy,
      seed,
      onProgress: showProgress,
    });
  // With no target to score, part of the source is held out; the saved model then gets all of it.
  const source = target ? job.source : fitted;
  const monitors = await fitOn(source, adapters);
  const [model] = source === job.source ? monitors : await fitOn(job.source, adapters.slice(0, 1));

  const comparison = compare(
    monitors,
    source,
    fitted === job.source ? { ...judged, labels: judged.labels.map(() => null) } : judged,
  );
  const { length, channelCount, sampleRate } = model.layout;
  const facts = {
    ...job.facts,
    Records: `${channelCount} channel(s) × ${length} samples at ${sampleRate} Hz`,
    Features: model.features.description,
    ...(!target && {
      Scores:
        'on held-out recordings of the source condition, as no other records were left to score',
    }),
    Seed: String(seed),
  };
  const { verdict, sections } = describeComparison(comparison);
  const scores = scoreComparison(comparison);
  const files = {
    model: join(out, 'model.shm'),
    report: join(out, 'report.html'),
    result: join(out, 'result.json'),
  };
  const methods = comparison.methods.map(({ name, summary }, i) => ({
    name,
    summary,
    ...scores?.[i],
  }));
  const result = JSON.stringify(
    { verdict, facts, classes: model.classes, methods, files },
    null,
    2,
  );
  await saveMonitor(model, files.model);
  await writeAtomically(files.report, renderReport({ title: job.title, verdict, facts, sections }));
  await writeAtomically(files.result, `${result}\n`);

  const lines = methods.map(
    ({ name, summary, accuracy }) =>
      `  ${name.padEnd(21)}${accuracy === undefined ? '' : percent(accuracy).padStart(6)}  ${summary}`,
  );
  console.log(
    json
      ? result
      : [verdict, '', ...lines, '', `Wrote ${Object.values(files).join(', ')}`].join('\n'),
  );
}
