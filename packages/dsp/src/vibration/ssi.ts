import {
  argmax,
  argmin,
  checkInteger,
  checkNumber,
  checkPositive,
  quantile,
  range,
  ShmError,
} from '@shm/core';
import { batchOf, checkFits, rateOf } from '../batch.js';
import type { Input } from '../results.js';
import { type Mode, mac } from './mode.js';
import { channelCount } from './outputs.js';
import { covarianceHankel, leadingSubspace, modelPoles } from './realisation.js';

/** Options of {@link ssi}. */
export interface SsiOptions {
  /** In Hz. `Records` carry their own. */
  readonly sampleRate?: number;
  /** The lowest mode of interest, in Hz; lags span one period of it. Default: a 300th of the rate. */
  readonly minFrequency?: number;
  /** In Hz. Default: Nyquist. */
  readonly maxFrequency?: number;
  /** Default 60, which is room for 30 modes. */
  readonly maxOrder?: number;
  /** Poles that are damped more are not modes. Default 0.1. */
  readonly maxDamping?: number;
  /** The share of the orders at which a mode must be stable. Default 0.4. */
  readonly minStability?: number;
}

/** One point of a stabilisation diagram. */
export interface Pole extends Mode {
  readonly order: number;
  /** Whether the order before has it too: within 1% in frequency, 20% in damping, and 0.98 in MAC. */
  readonly stable: boolean;
}

/** The result of {@link ssi}. */
export interface Ssi {
  /** In order of frequency, each with the share of the orders at which it is stable. */
  readonly modes: (Mode & { readonly stability: number })[];
  /** The stabilisation diagram. */
  readonly poles: Pole[];
}

const MAX_HANKEL_ROWS = 8192;
/** Unless `minFrequency` asks for more, many channels get shorter lags. */
const USUAL_HANKEL_ROWS = 2048;

const near = (a: number, b: number, tolerance: number): boolean => Math.abs(a - b) <= tolerance * b;

/** Takes the densest group of like poles again and again, while it spans enough orders. */
function pickStable(poles: readonly Pole[], orders: number, minStability: number): Ssi['modes'] {
  const modes: Ssi['modes'] = [];
  const alike = (a: Mode, b: Mode, tolerance: number, likeness: number): boolean =>
    near(a.frequency, b.frequency, tolerance) && mac(a.shape, b.shape) > likeness;
  for (let rest = poles.filter(({ stable }) => stable); rest.length > 0; ) {
    const groups = rest.map((pole) => rest.filter((other) => alike(other, pole, 0.005, 0.98)));
    const spans = groups.map((group) => new Set(group.map(({ order }) => order)).size / orders);
    const group = groups[argmax(spans)];
    const stability = spans[argmax(spans)];
    if (group.length === 0 || stability < minStability) break;
    const [frequency, damping] = (['frequency', 'damping'] as const).map((field) =>
      quantile(
        group.map((pole) => pole[field]),
        0.5,
      ),
    );
    const { shape } = group[argmin(group.map((pole) => Math.abs(pole.frequency - frequency)))];
    const mode = { frequency, damping, shape, stability };
    modes.push(mode);
    // At high orders, noise in the covariances splits a strong mode into copies with its shape.
    rest = rest.filter(
      (pole) => !group.includes(pole) && !alike(pole, mode, shape.re.length > 1 ? 0.15 : 0.05, 0.9),
    );
  }
  return modes.sort((a, b) => a.frequency - b.frequency);
}

/**
 * Covariance-driven stochastic subspace identification: modes from responses alone, shaped
 * `[..., channel, sample]`, picked from the stabilisation diagram with no help.
 *
 * @example
 * const { modes } = ssi(responses, { maxFrequency: 200 });
 */
export function ssi(responses: Input, options: SsiOptions = {}): Ssi {
  const batch = batchOf('responses', responses);
  const sampleRate = rateOf(options.sampleRate, batch);
  const channels = channelCount(batch);
  checkInteger('the number of responses', batch.count, 1);
  const maxOrder = checkInteger('maxOrder', options.maxOrder ?? 60, 4, 400);
  const maxDamping = checkNumber('maxDamping', options.maxDamping ?? 0.1, 0, 1);
  const minStability = checkNumber('minStability', options.minStability ?? 0.4, 0, 1);
  const maxFrequency = checkPositive('maxFrequency', options.maxFrequency ?? sampleRate / 2);
  const lags =
    options.minFrequency === undefined
      ? Math.min(150, USUAL_HANKEL_ROWS / channels, batch.length / 40)
      : sampleRate / 2 / checkPositive('minFrequency', options.minFrequency);
  const blockRows = Math.max(Math.ceil(lags), Math.ceil((maxOrder + 2) / channels) + 1);
  if (blockRows * channels > MAX_HANKEL_ROWS) {
    throw new ShmError(
      'LIMIT_EXCEEDED',
      `${blockRows} lags of ${channels} channels exceed ${MAX_HANKEL_ROWS} rows; decimate the signals, or raise minFrequency`,
    );
  }
  checkFits(`identification over ${2 * blockRows} lags`, 8 * blockRows, batch);

  const subspace = leadingSubspace(covarianceHankel(batch, blockRows), maxOrder);
  if (subspace.rows < 2) return { modes: [], poles: [] };
  const polesOf = modelPoles(subspace, channels, sampleRate);
  const orders = range(Math.floor(subspace.rows / 2)).map((i) => 2 * i + 2);
  let previous: Mode[] = [];
  const poles = orders.flatMap((order) => {
    const earlier = previous;
    previous = polesOf(order).filter(
      ({ frequency, damping }) =>
        damping > 0 &&
        damping <= maxDamping &&
        frequency <= maxFrequency &&
        frequency >= (options.minFrequency ?? 0),
    );
    return previous.map((pole) => ({
      ...pole,
      order,
      stable: earlier.some(
        (old) =>
          near(old.frequency, pole.frequency, 0.01) &&
          near(old.damping, pole.damping, 0.2) &&
          mac(old.shape, pole.shape) > 0.98,
      ),
    }));
  });
  return { modes: pickStable(poles, orders.length, minStability), poles };
}
