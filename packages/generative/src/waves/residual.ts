import { type Label, reportProgress } from '@shm/core';
import { createGenerator, type DamageGenerator } from './generator.js';
import { type GeneratorData, measurementsOf } from './measurements.js';
import { minus, plus } from './rows.js';
import { addScatter } from './scatter.js';
import { nearestLevel, stretchBetween, type Templates, templatesOf } from './templates.js';

export function residualGenerator<L extends Label>(state: Templates<L>): DamageGenerator<L> {
  const { levels, baseline, damaged, layout } = state;
  const healthyAt = (temperature: number): Float64Array => {
    const level = levels[nearestLevel(levels, temperature)];
    return stretchBetween(state, level.mean, level.temperature, temperature);
  };
  return createGenerator({ kind: 'residual', state }, state, (temperature, index) => {
    const healthy = healthyAt(temperature);
    const row =
      index === 0
        ? healthy
        : plus(
            healthy,
            stretchBetween(
              state,
              minus(damaged[index - 1], healthyAt(baseline)),
              baseline,
              temperature,
            ),
          );
    return (random) =>
      addScatter(row, levels[nearestLevel(levels, temperature)].scatter, layout.length, random);
  });
}

/**
 * A generator with no training: the measured damage residual, stretched to the temperature and
 * added to that temperature's healthy record.
 * @throws `NOT_ENOUGH_DATA` without two healthy temperatures and a damaged state;
 * `INVALID_ARGUMENT` unless the damaged records are at one temperature within that range.
 * @example
 * const generator = await fitResidualGenerator({ healthy, damaged });
 * generator.generate({ temperature: 35, count: 1 }).labels; // ['healthy', 'D5']
 */
export async function fitResidualGenerator<L extends Label>(
  data: GeneratorData<L>,
): Promise<DamageGenerator<L>> {
  const templates = templatesOf(measurementsOf(data));
  await reportProgress(data, { stage: 'measuring', done: 1, total: 1 });
  return residualGenerator(templates);
}
