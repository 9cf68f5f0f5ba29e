import { createRandom, type Random, range } from '@shm/core';
import type { Calibration, Damage } from './calibration.js';
import type { Example } from './examples.js';
import { type SpectrumGrid, writeCentred } from './spectra.js';
import { addScaled, addWander, Warp } from './warp.js';

/** How often a damaged hybrid is made in each way. Varying the way keeps a network from learning its flaws. */
const CHANCE = { furtherDamage: 0.6, modelRatios: 0.8, measuredCarrier: 0.5 };
/** Added damage is this much lighter or heavier than the model's, at most. */
const SEVERITY_RANGE = 0.4;
/** Random stretches, as shares of the faintest damage's: the less of a hybrid was measured, the more doubt. */
const DOUBT = { measured: 0.06, modelled: 0.15, ratios: 0.22, combined: 0.6 };
/** Random changes of log magnitude. */
const LEVEL_DOUBT = { excitation: 0.15, sensor: 0.05, noise: 0.25 };
const NOISE_TABLE = 8192;
const SILENCE = -100;

/** Without a branch, which noise would send either way at random. */
const larger = (a: number, b: number): number => 0.5 * (a + b + Math.abs(a - b));

/** A record, and the damage to add to it, each with its severity. */
interface Recipe {
  readonly carrier: Example;
  readonly added: readonly { readonly damage: Damage; readonly severity: number }[];
  /** Model records of the further damage, if the ratios between channels are to come from the model. */
  readonly donors: readonly Example[];
  readonly damaged: readonly number[];
  readonly doubt: number;
}

/** Makes spectra of the structure in states that only its model, or nothing, was recorded in. */
export class Transport {
  private readonly calibration: Calibration;
  private readonly measuredHealthy: readonly Example[];
  private readonly states: readonly (readonly number[])[];
  private readonly warp: Warp;
  private readonly bins: number;
  /** The log magnitudes of white noise, less their mean. */
  private readonly noise: Float64Array;
  private readonly rows: Float64Array[];
  private readonly scratch: Float64Array[];

  constructor(calibration: Calibration, measuredHealthy: readonly Example[], grid: SpectrumGrid) {
    const random = createRandom();
    this.calibration = calibration;
    this.measuredHealthy = measuredHealthy;
    this.states = [...calibration.damages.keys()];
    this.warp = new Warp(grid);
    this.bins = grid.bins;
    this.noise = Float64Array.from(
      range(NOISE_TABLE),
      () => 0.5 * (Math.log(-Math.log(1 - random.uniform())) + 0.5772),
    );
    this.rows = calibration.floors.map(() => new Float64Array(grid.bins));
    this.scratch = range(3).map(() => new Float64Array(grid.bins));
  }

  /** Writes a hybrid of `example` to `spectrum`. With `combine`, it may gain damage at other joints. */
  expand(
    example: Example,
    combine: boolean,
    random: Random,
    spectrum: Float32Array,
  ): Pick<Recipe, 'damaged' | 'carrier'> {
    const recipe = this.choose(example, combine, random);
    this.move(recipe, random);
    if (recipe.donors.length > 0) this.borrowRatios(recipe, random);
    const colour = this.scratch[0].fill(0);
    addWander(colour, LEVEL_DOUBT.excitation, random);
    const isMeasured = example.domain === 'measured' && recipe.added.length === 0;
    for (const [c, row] of this.rows.entries()) {
      addScaled(row, colour, 1);
      addWander(row, LEVEL_DOUBT.sensor, random);
      if (!isMeasured) this.addNoise(row, this.calibration.floors[c], random);
      writeCentred(row, spectrum, c * this.bins);
    }
    return recipe;
  }

  private choose(example: Example, combine: boolean, random: Random): Recipe {
    const { damages, domain, faintest } = this.calibration;
    const anyOf = <T>(items: readonly T[]): T => items[random.integer(items.length)];
    const variation = (): number => SEVERITY_RANGE * (2 * random.uniform() - 1);
    const own = damages.get(example.damaged);
    const borrows = example.domain === domain && random.uniform() < CHANCE.modelRatios;
    const [added, donors]: [Recipe['added'][number][], Example[]] = [[], []];
    let { damaged } = example;
    let carrier = example;
    if (own && example.domain !== domain) added.push({ damage: own, severity: variation() / 2 });
    else if (
      own &&
      !borrows &&
      this.measuredHealthy.length > 0 &&
      random.uniform() < CHANCE.measuredCarrier
    ) {
      carrier = anyOf(this.measuredHealthy);
      added.push({ damage: own, severity: 1 + variation() });
    }
    while (own && combine && random.uniform() < CHANCE.furtherDamage) {
      const state = anyOf(this.states);
      if (state.some((channel) => damaged.includes(channel))) continue;
      const damage = damages.get(state) as Damage;
      added.push({ damage, severity: 1 + variation() });
      if (borrows) donors.push(anyOf(damage.examples));
      damaged = [...damaged, ...state].sort((a, b) => a - b);
    }
    const share =
      damaged !== example.damaged
        ? DOUBT.combined
        : example.domain === 'measured'
          ? DOUBT.measured
          : DOUBT.modelled;
    return { carrier, added, donors, damaged, doubt: share * faintest };
  }

  /** Moves the carrier's resonances to the structure's, and by the added damage. */
  private move({ carrier, added, doubt }: Recipe, random: Random): void {
    const { gap, damages, domain } = this.calibration;
    const { bins, warp } = this;
    const [from, to, gain] = this.scratch;
    const isModel = carrier.domain === domain;
    const own = damages.get(carrier.damaged);
    to.set(gap.stretch);
    if (own) addScaled(to, own.stretch, 1);
    from.set(to);
    if (isModel) addScaled(from, gap.stretch, -1);
    for (const { damage, severity } of added) addScaled(to, damage.stretch, severity);
    addWander(to, doubt, random);
    warp.plan(from, to);
    const [{ picks, origins }, { spectrum }] = [warp, carrier];
    for (const [c, row] of this.rows.entries()) {
      if (isModel) gain.set(gap.gain[c]);
      else gain.fill(0);
      for (const { damage, severity } of added) addScaled(gain, damage.gain[c], severity);
      for (let k = 0, at = c * bins; k < bins; k++)
        row[k] = spectrum[at + picks[k]] + gain[origins[k]];
    }
  }

  /**
   * The ratio of two channels does not move with the resonances: it depends only on the parts beyond
   * them, so the changes that each damage makes to it add up at a fixed frequency.
   */
  private borrowRatios({ carrier, donors }: Recipe, random: Random): void {
    const { gap, healthy, faintest } = this.calibration;
    const { bins, warp, rows } = this;
    const [from, to, level] = this.scratch;
    to.set(gap.stretch);
    addWander(to, DOUBT.ratios * faintest, random);
    warp.plan(from.fill(0), to);
    const { picks } = warp;
    const [before, after] = [level.fill(SILENCE), from.fill(SILENCE)];
    for (const [c, row] of rows.entries()) {
      const [gain, normal, at] = [gap.gain[c], healthy[c], c * bins];
      for (let k = 0; k < bins; k++) {
        const pick = picks[k];
        let value = carrier.spectrum[at + pick] + gain[pick];
        for (let d = 0; d < donors.length; d++)
          value += donors[d].spectrum[at + pick] - normal[pick];
        before[k] = larger(before[k], row[k]);
        after[k] = larger(after[k], value);
        row[k] = value;
      }
    }
    // The loudest channel keeps the level that the moved resonances gave it.
    addScaled(before, after, -1);
    for (const row of rows) addScaled(row, before, 1);
  }

  private addNoise(row: Float64Array, floor: number, random: Random): void {
    const { noise } = this;
    const [level, start] = [
      floor + LEVEL_DOUBT.noise * random.normal(),
      random.integer(NOISE_TABLE - row.length),
    ];
    for (let k = 0; k < row.length; k++) row[k] = larger(row[k], level + noise[start + k]);
  }
}
