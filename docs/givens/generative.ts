// Values that the examples of @shm/generative take as given.
import { concatRecords } from '@shm/core';
import { fitResidualGenerator } from '@shm/generative';
import { simulatePlate, simulateTower } from '@shm/sim';

/** Guided waves in a healthy plate, at 20 and 40 °C. */
export const healthy = {
  records: concatRecords(
    [20, 40].map(
      (temperature) => simulatePlate({ temperature, states: ['healthy'], recordings: 3 }).records,
    ),
  ),
  label: 'healthy',
};

/** The plate at 20 °C, healthy and with the damage `D5`. */
export const damaged = simulatePlate({ temperature: 20, states: ['healthy', 'D5'], recordings: 3 });

/** A generator fitted on those two. */
export const generator = await fitResidualGenerator({ healthy, damaged });

/** A tower's model, healthy and with each joint loose. */
export const simulated = simulateTower({ twin: 'ideal', recordings: 8 });

/** The tower itself, in the same states. */
export const measured = simulateTower({ twin: 'measured', recordings: 8 });
