import { columnMeans, type Records, range, recordRows, selectRecords } from '@shm/core';
import {
  crossClassification,
  type DamageGenerator,
  type LabelledRecords,
  residualCorrelation,
  velocityChange,
  waveformSimilarity,
} from '@shm/generative';
import { linePlot, percent, type Section } from '@shm/interpret';
import { type Campaign, gather, HEALTHY } from './data.js';

export type Generators = readonly (readonly [string, DamageGenerator<string>])[];

const list = (values: readonly number[], digits: number): string =>
  values.map((value) => value.toPrecision(digits)).join(', ');

function ofState({ records, labels }: LabelledRecords<string>, state: string): Records {
  return selectRecords(
    records,
    range(labels.length).filter((row) => labels[row] === state),
  );
}

function residualOf(set: LabelledRecords<string>, state: string): Float64Array {
  const [damaged, healthy] = [state, HEALTHY].map((name) =>
    columnMeans(recordRows(ofState(set, name))),
  );
  return damaged.subarray(0, set.records.data.shape[2]).map((value, t) => value - healthy[t]);
}

function residualPlot(
  generators: Generators,
  temperature: number,
  name: string,
  truth: LabelledRecords<string>,
): ReturnType<typeof linePlot> {
  const state = generators[0][1].classes.at(-1) as string;
  const { data, sampleRate, channels = [] } = truth.records;
  const x = range(data.shape[2]).map((t) => (1e6 * t) / sampleRate);
  const sets = [
    [name, truth] as const,
    ...generators.map(
      ([method, generator]) =>
        [method, generator.generate({ temperature, states: [HEALTHY, state] })] as const,
    ),
  ];
  return linePlot(
    sets.map(([name, set]) => ({ name, x, y: residualOf(set, state) })),
    {
      title: `What ${state} adds at ${temperature} °C`,
      caption: `Damaged minus healthy on ${channels[0]}. Curves that lie on the first are right.`,
      xAxis: 'Time (µs)',
      yAxis: 'Residual (V)',
    },
  );
}

/** The paper's checks, on the half of the baseline records that the generators never saw. */
export function atBaseline(
  campaign: Campaign,
  generators: Generators,
  seed: number,
): { section: Section; finding: string } {
  const { baseline, conditions } = campaign;
  const held = gather(
    campaign,
    conditions.filter(({ temperature }) => temperature === baseline),
    1,
  );
  const rows = generators.map(([name, generator]) => {
    const made = generator.generate({ temperature: baseline, seed });
    const { correlation, dtw } = waveformSimilarity(made, held);
    const forest = crossClassification(made, held, { seed });
    return [
      name,
      list(correlation, 3),
      list(dtw, 2),
      list(residualCorrelation(made, held, HEALTHY), 2),
      percent(forest.measuredToSynthetic),
      percent(forest.syntheticToMeasured),
    ];
  });
  const section = {
    heading: `Against held-out records at ${baseline} °C`,
    text: 'Lists give one figure for each sensor. A random forest is trained on one kind of record, and scored on the other.',
    table: {
      columns: [
        'Generator',
        'Correlation',
        'DTW',
        'Residual correlation',
        'Forest, to synthetic',
        'Forest, to measured',
      ],
      rows,
    },
    plots: [residualPlot(generators, baseline, 'held out', held)],
  };
  return {
    section,
    finding: `A forest trained on synthetic records names the state of ${rows[0][5]} of the held-out ones at ${baseline} °C.`,
  };
}

/** Wave speed against the healthy records', and the damage against the truth where that is known. */
export function acrossTemperatures(campaign: Campaign, generators: Generators): Section {
  const { baseline, truthAt } = campaign;
  const healthy = campaign.conditions
    .filter(({ state }) => state === HEALTHY)
    .sort((a, b) => a.temperature - b.temperature);
  const x = healthy.map(({ temperature }) => temperature);
  const speed = (
    name: string,
    sets: readonly Records[],
  ): Parameters<typeof linePlot>[0][number] => ({
    name,
    x,
    y: sets.map((records) => 100 * velocityChange(sets[x.indexOf(baseline)], records)[0]),
  });
  const xAxis = 'Temperature (°C)';
  const plots = [
    linePlot(
      [
        speed(
          'healthy, measured',
          healthy.map(({ records }) => records),
        ),
        ...generators.map(([name, { generate, classes }]) =>
          speed(
            name,
            x.map((temperature) => generate({ temperature, states: classes.slice(-1) }).records),
          ),
        ),
      ],
      {
        title: 'Wave speed',
        caption:
          'The first sensor, in the last damaged state. Its curve should follow the healthy one.',
        xAxis,
        yAxis: 'dv/v (%)',
      },
    ),
  ];
  if (truthAt) {
    const truths = x.map(truthAt);
    plots.push(
      linePlot(
        generators.map(([name, { generate }]) => ({
          name,
          x,
          y: x.map(
            (temperature, i) =>
              residualCorrelation(generate({ temperature }), truths[i], HEALTHY)[0],
          ),
        })),
        {
          title: 'Against the true damage',
          caption: 'Damaged minus healthy on the damaged path: the mean over the states.',
          xAxis,
          yAxis: 'Correlation',
        },
      ),
      residualPlot(generators, x[x.length - 1], 'true', truths[x.length - 1]),
    );
  }
  return { heading: 'Across temperatures', plots };
}
