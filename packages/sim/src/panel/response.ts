import { createRandom, dot, type Random, range } from '@shm/core';
import { applyFilter, butterworth, convolve } from '@shm/dsp';
import { type PlateModes, stiffenedModes } from './modes.js';
import { PANEL, type PanelScene, SCENES } from './scenes.js';

/** One blow of the hammer: where in mm, and its peak force in newtons. */
export interface Blow {
  readonly x: number;
  readonly y: number;
  readonly force: number;
}

/** Standard deviations. The first two are fixed when a sensor is bonded; the others are drawn for each hit. */
const SCATTER = { placeMm: 2, bondGain: 0.1, gain: 0.02, duration: 0.01, celsius: 2 };
export const NOISE_VOLTS = 0.005;
const VOLTS_PER_STRAIN = 1e4;
/** The amplifier's response falls from 1 to 0 between these, in Hz. */
const BAND_EDGE = [8000, 12_000];
/** In Hz: a disc's charge drains through the amplifier's input. */
const HIGH_PASS = 4000;
/** The decay, in nepers a second, by which waves leak into the surrounding structure. */
const LEAKAGE = 150;
/** The fall of stiffness for each degree: the stiffeners' joints soften faster than the skin. */
const SOFTENING = { skin: 4e-4, stiffeners: 1e-3 };

const solved = new Map<PanelScene, PlateModes>();

/** In seconds. By Hertz's law, contact time goes as the peak force to the power of -1/6. */
export const contactTime = (force: number): number => 1.8e-4 * (force / 200) ** (-1 / 6);

/** The impulse in each sample of a Hertzian pulse that begins `delay` samples in. */
export function hammerPulse(force: number, duration: number, delay: number): Float64Array {
  const samples = duration * PANEL.sampleRate;
  return Float64Array.from(
    range(Math.ceil(samples + delay)),
    (i) =>
      (force / PANEL.sampleRate) * Math.sin((Math.PI * Math.max(i - delay, 0)) / samples) ** 1.5,
  );
}

function passed(omega: number): number {
  const along = (omega / (2 * Math.PI) - BAND_EDGE[0]) / (BAND_EDGE[1] - BAND_EDGE[0]);
  return Math.cos((Math.PI / 2) * Math.max(along, 0)) ** 2;
}

/** Gives each sensor's volts, without noise, for `length` samples; the blow lands `delay` samples in. */
export type Striker = (blow: Blow, delay: number, length: number, random: Random) => Float64Array[];

/** Bonds sensors to a scene. The seed fixes their errors of place and gain. */
export function instrument(
  scene: PanelScene,
  sensors: readonly (readonly number[])[],
  scatter: number,
  seed: number | undefined,
): Striker {
  const { plate, centre, damping } = SCENES[scene];
  const modes = solved.get(scene) ?? stiffenedModes(plate, BAND_EDGE[1]);
  solved.set(scene, modes);
  const onPlate = (x: number, y: number): [number, number] => [
    centre[0] + (x - PANEL.side / 2) / 1000,
    centre[1] + (y - PANEL.side / 2) / 1000,
  ];
  const drain = butterworth({
    order: 1,
    type: 'highpass',
    cutoff: HIGH_PASS,
    sampleRate: PANEL.sampleRate,
  });
  const bonding = createRandom(seed).fork(`${scene} sensors`);
  const discs = sensors.map(([x, y]) => {
    const [dx, dy, gain] = [SCATTER.placeMm, SCATTER.placeMm, SCATTER.bondGain].map(
      (spread) => scatter * spread * bonding.normal(),
    );
    return Float64Array.from(
      modes.strain(...onPlate(x + dx, y + dy)),
      (strain) => strain * VOLTS_PER_STRAIN * Math.exp(gain),
    );
  });
  return ({ x, y, force }, delay, length, random) => {
    const deviation = (kind: keyof typeof SCATTER): number =>
      scatter * SCATTER[kind] * random.normal();
    const warmth = deviation('celsius');
    const [now, before, turn, fade] = range(4).map(() => new Float64Array(modes.omega.length));
    for (const [m, deflection] of modes.deflection(...onPlate(x, y)).entries()) {
      const share = modes.skinShare[m];
      const omega =
        modes.omega[m] *
        Math.sqrt(1 - warmth * (share * SOFTENING.skin + (1 - share) * SOFTENING.stiffeners));
      const [angle, kept] = [
        omega / PANEL.sampleRate,
        Math.exp(-(LEAKAGE + damping * omega) / PANEL.sampleRate),
      ];
      now[m] = (passed(modes.omega[m]) * deflection * kept * Math.sin(angle)) / omega;
      [turn[m], fade[m]] = [2 * kept * Math.cos(angle), kept * kept];
    }
    const responses = discs.map(() => new Float64Array(length));
    for (let i = 1; i < length; i++) {
      for (let c = 0; c < discs.length; c++) responses[c][i] = dot(discs[c], now);
      for (let m = 0; m < now.length; m++) {
        const next = turn[m] * now[m] - fade[m] * before[m];
        before[m] = now[m];
        now[m] = next;
      }
    }
    const pulse = hammerPulse(force, contactTime(force) * Math.exp(deviation('duration')), delay);
    return responses.map((response) => {
      const gain = Math.exp(deviation('gain'));
      return applyFilter(convolve(response, pulse).subarray(0, length), drain).map(
        (volts) => gain * volts,
      );
    });
  };
}
