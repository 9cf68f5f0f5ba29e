import { fitAdapter, logisticRegression } from '@shm/adapt';
import { accuracy, type Matrix, mean, pick, windowRecords } from '@shm/core';
import { createScattering } from '@shm/dsp';
import { BLADE_TEMPERATURES, simulateBlade } from '@shm/sim';
import { cached } from './cache.js';
import { each, type Row, SEEDS, type Study, summarise } from './study.js';

/** The SPADA paper's accuracy without adaptation, by source temperature. */
const PAPER = new Map([
  [20, 0.815],
  [-15, 0.766],
  [40, 0.6],
]);
const WINDOW = { length: 39_200, start: 2000 };
const QS = [1, 2];
const PENALTIES = [0.01, 0.1, 1, 10, 100];

async function run(): Promise<Row[]> {
  const transforms = QS.map((Q) => createScattering({ length: WINDOW.length, J: 10, Q }));
  const domain = (
    temperature: number,
    seed: number,
  ): Promise<{ features: Matrix[]; labels: string[] }> =>
    cached(`blade-testbed ${temperature} C, seed ${seed}`, () => {
      const { records, labels } = simulateBlade({
        temperature,
        recordings: PAPER.has(temperature) ? 5 : 2,
        seed,
      });
      const windows = windowRecords(records, WINDOW);
      return {
        features: transforms.map((transform) => transform.features(windows)),
        labels: pick(labels, windows.parent),
      };
    });

  return each([...PAPER], async ([from, paper]) => {
    const bySeed = await each(SEEDS, async (seed) => {
      const source = await domain(from, seed);
      const targets = await each(
        BLADE_TEMPERATURES.filter((to) => to !== from),
        (to) => domain(to, seed),
      );
      const scores = await each(
        QS.flatMap((_, q) => PENALTIES.map((C) => [q, C])),
        async ([q, C]) => {
          const model = await fitAdapter(logisticRegression({ C }), {
            source: { features: source.features[q], labels: source.labels },
          });
          return mean(
            targets.map(({ features, labels }) => accuracy(labels, model.predict(features[q]))),
          );
        },
      );
      // The best by the targets' own labels: an upper bound, which is what shows that the data is hard.
      return Math.max(...scores);
    });
    return summarise(
      `blade from ${from} C, mean of 11 targets`,
      'logistic regression, best Q and C',
      bySeed,
      { ceiling: paper + 0.05 },
    );
  });
}

export const bladeTestbed: Study = {
  description: "Simulated: is the blade as hard as the SPADA paper's, without adaptation?",
  run,
};
