import { columnMeans, groupBy, mean, quantile, ShmError, sum, toMatrix } from '@shm/core';
import { gaussianSmooth } from '@shm/dsp';
import type { Domain, Example, Pools } from './examples.js';
import { fitShift, type Profile, profileOf, type Shift } from './shift.js';
import type { SpectrumGrid } from './spectra.js';

/** A damaged state of the model. */
export interface Damage extends Shift {
  readonly examples: readonly Example[];
}

/** What the training pool tells of the model, the structure and damage. Every shift starts from the healthy model. */
export interface Calibration {
  /** The domain that serves as the model: the measured one only if nothing was simulated. */
  readonly domain: Domain;
  readonly healthy: Profile;
  /** To the healthy structure. */
  readonly gap: Shift;
  /** By channel: the log magnitude of the structure's noise. */
  readonly floors: readonly number[];
  /** By the examples' `damaged`. */
  readonly damages: ReadonlyMap<readonly number[], Damage>;
  /** The typical stretch of the resonances under the faintest damage. Random changes must stay well below it. */
  readonly faintest: number;
}

function typicalStretch({ stretch }: Shift, healthy: Profile): number {
  const weights = stretch.map((_, k) => mean(healthy.map((logs) => Math.exp(logs[k]))));
  return sum(stretch.map((value, k) => weights[k] * Math.abs(value))) / sum(weights);
}

/**
 * What of a gain carries over to other states: the excitation's colour, which all channels share, and
 * a still broader one for each sensor. The detail belongs to the healthy state's troughs.
 */
function broadColour(gain: Profile): Profile {
  const shared = columnMeans(toMatrix(gain));
  const excitation = gaussianSmooth(shared, { sigma: shared.length / 14 });
  return gain.map((logs) => {
    const own = logs.map((value, k) => value - shared[k]);
    return gaussianSmooth(own, { sigma: shared.length / 4 }).map(
      (value, k) => value + excitation[k],
    );
  });
}

export function calibrate(pools: Pools, grid: SpectrumGrid): Calibration {
  const domain =
    pools.simulatedHealthy.length + pools.simulatedDamage.length > 0 ? 'simulated' : 'measured';
  if (pools[`${domain}Healthy`].length === 0) {
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `${domain} has no healthy record, which the transport expansion measures every change from; add some, with [] as their damage`,
    );
  }
  const healthy = profileOf(pools[`${domain}Healthy`], grid.bins);
  const structure =
    pools.measuredHealthy.length > 0 ? profileOf(pools.measuredHealthy, grid.bins) : healthy;
  const { stretch, gain } = fitShift(healthy, structure, grid);
  const damages = new Map(
    [...groupBy(pools[`${domain}Damage`], ({ damaged }) => damaged)].map(([state, examples]) => [
      state,
      { ...fitShift(healthy, profileOf(examples, grid.bins), grid), examples },
    ]),
  );
  const stretches = [...damages.values()].map((damage) => typicalStretch(damage, healthy));
  return {
    domain,
    healthy,
    gap: { stretch, gain: broadColour(gain) },
    floors: structure.map((logs) => quantile(logs, 0.03)),
    damages,
    faintest: stretches.length > 0 ? quantile(stretches, 0) : 0,
  };
}
