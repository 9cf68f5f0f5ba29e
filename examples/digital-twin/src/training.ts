import { join } from 'node:path';
import { range } from '@shm/core';
import {
  type DamageRecords,
  domainSimilarity,
  type Expansion,
  gridFrequencies,
  type HybridDatabase,
} from '@shm/generative';
import { linePlot, percent, type Report, renderReport, type Section } from '@shm/interpret';
import { writeAtomically } from '@shm/io/node';
import {
  type ChannelDetectors,
  type DetectorOptions,
  fitChannelDetectors,
  scoreDetections,
} from '@shm/monitor';
import { saveChannelDetectors } from '@shm/monitor/node';

export interface OutputOptions {
  readonly seed: number;
  readonly out: string;
}

/** The first is saved. */
const METHODS: Readonly<Record<string, DetectorOptions>> = {
  'Transport, with neighbours': {},
  'CDE, single channel': { expansion: 'product', neighbours: false },
  'Mixed database, single channel': { expansion: 'none', neighbours: false },
};

export const channelNames = ({ channels, channelCount }: ChannelDetectors['layout']): string[] =>
  range(channelCount).map((c) => channels?.[c] || String(c));
const figure = (share: number): string => (Number.isNaN(share) ? '-' : percent(share));

export async function trainAll(
  database: HybridDatabase,
  seed: number,
): Promise<Map<string, ChannelDetectors>> {
  const fitted = new Map<string, ChannelDetectors>();
  for (const [name, options] of Object.entries(METHODS)) {
    console.error(`training: ${name}…`);
    fitted.set(name, await fitChannelDetectors(database, { ...options, seed }));
  }
  return fitted;
}

export function scoresSection(
  heading: string,
  text: string,
  fitted: ReadonlyMap<string, ChannelDetectors>,
  test: DamageRecords,
): Section {
  const rows = [...fitted].map(([name, detectors]) => {
    const { accuracy, detected, quietWhenHealthy, quietElsewhere } = scoreDetections(
      detectors,
      test,
    );
    return [
      name,
      ...[accuracy, 1 - detected, 1 - quietWhenHealthy, 1 - quietElsewhere].map(figure),
    ];
  });
  return {
    heading,
    text,
    table: {
      columns: [
        'Method',
        'Accuracy',
        'Missed damage',
        'False alarms, healthy',
        'False alarms, damage elsewhere',
      ],
      rows,
    },
  };
}

/** The mean healthy spectrum of the first channel, in dB. */
function meanSpectrum(
  database: HybridDatabase,
  kind: 'simulatedHealthy' | 'measuredHealthy',
  expansion: Expansion,
): Float64Array {
  const [source, draws] = [database.hybrids({ expansion, mix: { [kind]: 1 } }), 300];
  const total = new Float64Array(database.grid.bins);
  for (const _ of range(draws)) {
    const { spectrum } = source.next();
    for (const k of total.keys()) total[k] += (20 * Math.LOG10E * spectrum[k]) / draws;
  }
  return total;
}

export function databaseSection(
  database: HybridDatabase,
  { history }: ChannelDetectors,
  seed: number,
): Section {
  const { counts, grid, layout } = database;
  const x = gridFrequencies(grid);
  const epochs = history?.epochs ?? [];
  const numbers = epochs.map(({ epoch }) => epoch);
  return {
    heading: 'The hybrid database',
    text: `Training draws on ${counts.measuredHealthy} healthy and ${counts.measuredDamage} damaged measured records, and ${counts.simulatedHealthy} and ${counts.simulatedDamage} simulated ones. The table gives the cosine similarity of simulated to measured spectra. Smoothing raises it for every state; only a lead of the same state over the others helps.`,
    table: {
      columns: ['Expansion', 'Same state', 'Other states', 'Nearest prototype is right'],
      rows: (['none', 'product', 'sliding', 'transport'] as const).map((expansion) => {
        const { sameState, otherStates, prototypeAccuracy } = domainSimilarity(database, {
          expansion,
          seed,
        });
        return [
          expansion,
          sameState.toFixed(2),
          otherStates.toFixed(2),
          percent(prototypeAccuracy),
        ];
      }),
    },
    plots: [
      linePlot(
        [
          { name: 'simulated', x, y: meanSpectrum(database, 'simulatedHealthy', 'none') },
          { name: 'measured', x, y: meanSpectrum(database, 'measuredHealthy', 'none') },
          { name: 'transported', x, y: meanSpectrum(database, 'simulatedHealthy', 'transport') },
        ],
        {
          title: `Healthy spectra at ${channelNames(layout)[0]}`,
          caption: 'The transported model should have its peaks where the structure has them.',
          xAxis: 'Frequency (Hz)',
          yAxis: 'dB about the mean',
        },
      ),
      linePlot(
        [
          { name: 'training', x: numbers, y: epochs.map(({ losses }) => losses.loss) },
          { name: 'validation', x: numbers, y: epochs.map(({ score = Number.NaN }) => -score) },
        ],
        {
          title: 'Training',
          caption: 'Training has dropout and failing neighbours, so its loss is the higher.',
          xAxis: 'Epoch',
          yAxis: 'Cross-entropy',
          mark: { x: history?.selectedEpoch ?? 0, name: 'kept' },
        },
      ),
    ],
  };
}

export async function writeResults(
  detectors: ChannelDetectors,
  report: Report,
  out: string,
): Promise<void> {
  const [model, page] = [join(out, 'detectors.shm'), join(out, 'report.html')];
  await saveChannelDetectors(detectors, model);
  await writeAtomically(page, renderReport(report));
  console.log(`${report.verdict}\nWrote ${model} and ${page}`);
}
