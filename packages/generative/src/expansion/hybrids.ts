import { checkChoice, checkNumber, createRandom, type Random, ShmError, sum } from '@shm/core';
import { calibrate } from './calibration.js';
import { type ConvolutionForm, convolveSpectra } from './convolution.js';
import type { Domain, Example, Kind, Pools } from './examples.js';
import type { SpectrumGrid } from './spectra.js';
import { Transport } from './transport.js';

/**
 * How a record becomes a training spectrum.
 * - `transport`: its resonances are moved to where the structure has them, and by further damage.
 * - `product`, `sliding`: it is convolved with a measured healthy record.
 * - `none`: it stays as it is.
 */
export type Expansion = 'transport' | ConvolutionForm | 'none';

/** How often each kind of record is drawn. A kind that is left out, or has no records, never is. */
export type Mix = Readonly<Partial<Record<Kind, number>>>;

/**
 * The paper's 50% healthy, 45% simulated damage and 5% measured damage.
 * @example
 * const mix = { ...DEFAULT_MIX, measuredDamage: 0 };
 * createHybridDatabase({ simulated, measured }).hybrids({ mix }).next();
 */
export const DEFAULT_MIX: Required<Mix> = {
  measuredHealthy: 0.25,
  simulatedHealthy: 0.25,
  simulatedDamage: 0.45,
  measuredDamage: 0.05,
};

/** What to draw. */
export interface HybridOptions {
  /** Default `transport`. */
  readonly expansion?: Expansion;
  /** Default: {@link DEFAULT_MIX}. */
  readonly mix?: Mix;
  /** Whether `transport` adds one state's damage to another's, to make states that no record shows. Default true. */
  readonly combine?: boolean;
  /** Draws the validation records, where a kind has any. Partners and shifts still come from training. */
  readonly validation?: boolean;
  readonly seed?: number;
}

/** A training spectrum, and its provenance. */
export interface Hybrid {
  /** `[channel, bin]`, as `bandSpectra` gives it. The next draw overwrites it. */
  readonly spectrum: Float32Array;
  /** The indices of its damaged channels. */
  readonly damaged: readonly number[];
  /** The record it was made from, by its index as given, and that record's own damage. */
  readonly source: {
    readonly domain: Domain;
    readonly record: number;
    readonly damaged: readonly number[];
  };
  /** The measured healthy record it was convolved with, or whose spectrum carries its damage. */
  readonly partner?: number;
}

/** Hybrids without end. The same seed gives the same ones. */
export interface HybridSource {
  next(): Hybrid;
}

/** Makes one hybrid in `spectrum`. */
type Expander = (
  example: Example,
  random: Random,
  spectrum: Float32Array,
) => Pick<Hybrid, 'damaged' | 'partner'>;

function mixer(pools: Pools, fallback: Pools, mix: Mix): (random: Random) => Example {
  const parts = Object.entries(mix)
    .map(([name, share]) => {
      const kind = checkChoice('a key of mix', name as Kind, Object.keys(pools) as Kind[]);
      return {
        share: checkNumber(`mix.${kind}`, share, 0),
        pool: pools[kind].length > 0 ? pools[kind] : fallback[kind],
      };
    })
    .filter(({ share, pool }) => share > 0 && pool.length > 0);
  if (parts.length === 0)
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      'mix gives no share to any kind of record that the database holds',
    );
  const total = sum(parts.map(({ share }) => share));
  return (random) => {
    let index = 0;
    for (
      let rest = total * random.uniform();
      index < parts.length - 1 && rest >= parts[index].share;
    )
      rest -= parts[index++].share;
    const { pool } = parts[index];
    return pool[random.integer(pool.length)];
  };
}

function convolver(form: ConvolutionForm, bins: number, partners: readonly Example[]): Expander {
  if (partners.length === 0)
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `the ${form} expansion needs measured healthy records to convolve with`,
    );
  const settings = { form, bins };
  return (example, random, spectrum) => {
    const partner = partners[random.integer(partners.length)];
    convolveSpectra(example.spectrum, partner.spectrum, settings, spectrum);
    return { damaged: example.damaged, partner: partner.record };
  };
}

const unchanged: Expander = (example, _, spectrum) => {
  spectrum.set(example.spectrum);
  return { damaged: example.damaged };
};

/** The only way to the pools: they hold no test record, and nothing can be added to them. */
export function hybridSources(
  { training, validation }: Readonly<Record<'training' | 'validation', Pools>>,
  grid: SpectrumGrid,
  channels: number,
): (options?: HybridOptions) => HybridSource {
  let transport: Transport | undefined;
  const expanderOf = (expansion: Expansion, combine: boolean): Expander => {
    if (expansion === 'none') return unchanged;
    if (expansion !== 'transport') return convolver(expansion, grid.bins, training.measuredHealthy);
    transport ??= new Transport(calibrate(training, grid), training.measuredHealthy, grid);
    const fitted = transport;
    return (example, random, spectrum) => {
      const { damaged, carrier } = fitted.expand(example, combine, random, spectrum);
      return { damaged, partner: carrier === example ? undefined : carrier.record };
    };
  };
  return (options = {}) => {
    const draw = mixer(
      options.validation ? validation : training,
      training,
      options.mix ?? DEFAULT_MIX,
    );
    const expand = expanderOf(
      checkChoice('expansion', options.expansion ?? 'transport', [
        'transport',
        'product',
        'sliding',
        'none',
      ]),
      options.combine ?? true,
    );
    const random = createRandom(options.seed).fork(options.validation ? 'validation' : 'training');
    const spectrum = new Float32Array(channels * grid.bins);
    return {
      next(): Hybrid {
        const example = draw(random);
        const { damaged, partner } = expand(example, random, spectrum);
        return {
          spectrum,
          damaged,
          partner,
          source: { domain: example.domain, record: example.record, damaged: example.damaged },
        };
      },
    };
  };
}
