import { concatRecords, type Records, range, ShmError, selectRecords } from '@shm/core';
import type { LabelledRecords } from '@shm/generative';
import { readConceptFolder } from '@shm/io/node';
import { PLATE_STATES, PLATE_TEMPERATURES, simulatePlate } from '@shm/sim';

export const HEALTHY = 'healthy';

/** Records of one state at one temperature. */
export interface Condition {
  readonly state: string;
  readonly temperature: number;
  readonly records: Records;
}

/** A test campaign, and for a simulated one the true damage at any temperature. */
export interface Campaign {
  readonly origin: string;
  readonly baseline: number;
  readonly conditions: readonly Condition[];
  truthAt?(temperature: number): LabelledRecords<string>;
}

export function simulatedCampaign(seed: number): Campaign {
  const measure = (state: (typeof PLATE_STATES)[number], temperature: number): Condition => ({
    state,
    temperature,
    records: simulatePlate({ temperature, states: [state], recordings: 100, seed }).records,
  });
  return {
    origin: 'simulated plate',
    baseline: 30,
    conditions: [
      ...PLATE_TEMPERATURES.map((temperature) => measure(HEALTHY, temperature)),
      ...PLATE_STATES.slice(1).map((state) => measure(state, 30)),
    ],
    truthAt: (temperature) => simulatePlate({ temperature, seed: seed + 1 }),
  };
}

const HEALTHY_NAME = /^(?:healthy|undamaged|intact|baseline|[ch]p|h(?=[\d_ -]))/i;
const TEMPERATURE =
  /(?<sign>(?<![a-z\d])-|minus|(?<![a-z])[mn](?=\d))?(?<value>\d+(?:[.,]\d+)?)\s*(?:°|deg)?\s*(?<unit>c(?![a-z]))?/gi;

function temperatureIn(name: string): number {
  const numbers = [...name.matchAll(TEMPERATURE)].map(({ groups = {} }) => groups);
  const found = numbers.length > 1 ? numbers.filter(({ unit }) => unit) : numbers;
  if (found.length !== 1)
    throw new ShmError(
      'AMBIGUOUS_FILE',
      `the name ${name}.mat does not tell its temperature; name it like healthy_30C.mat`,
    );
  return (found[0].sign ? -1 : 1) * Number(found[0].value.replace(',', '.'));
}

/** Healthy files are named for their temperature; every other file is a damaged state at `baseline`. */
export async function readCampaign(folder: string, baseline: number): Promise<Campaign> {
  const conditions = [...(await readConceptFolder(folder))].map(([name, { records }]) =>
    HEALTHY_NAME.test(name)
      ? { state: HEALTHY, temperature: temperatureIn(name), records }
      : { state: name, temperature: baseline, records },
  );
  if (!conditions.some(({ state, temperature }) => state === HEALTHY && temperature === baseline)) {
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `${folder} has no healthy file at ${baseline} °C, such as healthy_${baseline}C.mat; set --baseline to the temperature of the damaged files`,
    );
  }
  return { origin: `measured, from ${folder}`, baseline, conditions };
}

/** Joins conditions. `half` takes the first or second half of those at the baseline, and all of the others. */
export function gather(
  { baseline }: Campaign,
  conditions: readonly Condition[],
  half: 0 | 1,
): { records: Records; labels: string[] } {
  const sets = conditions.map(({ state, temperature, records }) => {
    const all = range(records.data.shape[0]);
    const rows =
      temperature === baseline ? all.filter((row) => Number(2 * row >= all.length) === half) : all;
    return {
      records: {
        ...selectRecords(records, rows),
        conditions: { temperature: rows.map(() => temperature) },
      },
      labels: rows.map(() => state),
    };
  });
  return {
    records: concatRecords(sets.map(({ records }) => records)),
    labels: sets.flatMap(({ labels }) => labels),
  };
}
