import { sum } from '@shm/core';
import { wrap } from '../extend.js';

/** A Morlet wavelet. Frequencies are in cycles per sample. */
export interface Wavelet {
  readonly centre: number;
  /** The standard deviation of its Gaussian in frequency. */
  readonly width: number;
  /** Its output may be decimated by `2 ** level`. */
  readonly level: number;
}

/** Responses below this fraction of the peak are lost in float32 anyway. */
const FLOOR = 1e-7;
const reach = (floor: number): number => Math.sqrt(-2 * Math.log(floor));
const gaussian = (x: number): number => Math.exp(-0.5 * x * x);
const spreadInTime = (width: number): number => 1 / (2 * Math.PI * width);
const lowPassWidth = (J: number): number => 0.1 / 2 ** J;

/** Constant-Q wavelets down to the width of the low-pass, then evenly spaced ones (Andén and Mallat). */
export function waveletBank(J: number, Q: number): Wavelet[] {
  const ratio = 2 ** (1 / Q);
  const narrowest = lowPassWidth(J);
  let centre = Math.max(1 / (1 + 2 ** (3 / Q)), 0.35);
  // Neighbours cross at half power.
  let width = (centre * (ratio - 1)) / (ratio + 1) / Math.sqrt(Math.LN2);
  const bank: Omit<Wavelet, 'level'>[] = [];
  if (width <= narrowest) centre = width;
  else bank.push({ centre, width });
  while (width > narrowest * ratio) {
    centre /= ratio;
    width /= ratio;
    bank.push({ centre, width });
  }
  for (let q = 1; q < Q; q++) bank.push({ centre: centre * (1 - q / Q), width: narrowest });
  return bank.map((wavelet) => ({
    ...wavelet,
    level: Math.floor(-Math.log2(Math.min(wavelet.centre + 5 * wavelet.width, 0.5))) - 1,
  }));
}

/** A unit-area Gaussian over `period` samples, centred on sample `centre` and wrapped round. */
function wrappedGaussian(
  spread: number,
  period: number,
  centre: number,
  carrier: (t: number) => number = () => 1,
): Float64Array {
  const taps = new Float64Array(period);
  const half = Math.ceil(reach(FLOOR) * spread);
  const height = 1 / (spread * Math.sqrt(2 * Math.PI));
  for (let t = -half; t <= half; t++)
    taps[wrap(t + centre, period)] += height * gaussian(t / spread) * carrier(t);
  return taps;
}

/** How much of its own envelope a wavelet gives up to have no response at 0 Hz. */
function correction({ centre, width }: Wavelet): number {
  const aliased = (frequency: number): number =>
    sum([-1, 0, 1].map((k) => gaussian((k - frequency) / width)));
  return aliased(centre) / aliased(0);
}

/** The factor that gives the wavelet unit L1 norm on a circle of `period` samples. */
function gain(wavelet: Wavelet, period: number): number {
  const [spread, kappa] = [spreadInTime(wavelet.width), correction(wavelet)];
  const span = Math.min(period, 2 * Math.ceil(reach(FLOOR) * spread) + 1);
  if (kappa < FLOOR && span < period) return 1;
  const turn = 2 * Math.PI * wavelet.centre;
  const re = wrappedGaussian(spread, span, 0, (t) => Math.cos(turn * t) - kappa);
  const im = wrappedGaussian(spread, span, 0, (t) => Math.sin(turn * t));
  return 1 / sum(re.map((x, t) => Math.sqrt(x * x + im[t] * im[t])));
}

/** A frequency response over the bins where it is not negligible. Both ends are multiples of 4. */
export interface Band {
  /** May be negative: bins wrap round. */
  readonly firstBin: number;
  readonly response: Float32Array;
}

/** The wavelet's response on a grid of `size` bins, divided by `size` for the inverse FFT. */
export function bandOf(wavelet: Wavelet, size: number, period: number): Band {
  const { centre, width } = wavelet;
  const kappa = correction(wavelet);
  const lowest = kappa > FLOOR ? -width * reach(FLOOR / kappa) : centre - width * reach(FLOOR);
  const firstBin = 4 * Math.floor((lowest * size) / 4);
  const endBin = 4 * Math.ceil(((centre + width * reach(FLOOR)) * size) / 4);
  const scale = gain(wavelet, period) / size;
  const response = new Float32Array(endBin - firstBin);
  for (let i = 0; i < response.length; i++) {
    const frequency = (firstBin + i) / size;
    response[i] =
      scale * (gaussian((frequency - centre) / width) - kappa * gaussian(frequency / width));
  }
  return { firstBin, response };
}

/**
 * The low-pass for a circular signal of `period` samples at `level`, centred on tap `length / 2`.
 * Sixteen frames span five standard deviations each side.
 */
export function lowPassTaps(J: number, level: number, period: number): Float32Array {
  const length = Math.min(16 * 2 ** (J - level), period);
  return Float32Array.from(
    wrappedGaussian(spreadInTime(lowPassWidth(J)) / 2 ** level, length, length / 2),
  );
}

/** The power of two that Kymatio pads `length` to. It decides where the frames fall. */
export function paddedLength(length: number, J: number): number {
  const spread = spreadInTime(lowPassWidth(J));
  const taps = wrappedGaussian(spread, Math.min(length, 2 ** (J + 5)), 0);
  let support = Math.floor(taps.length / 2);
  const half = support;
  for (let tail = 0; support > 0 && tail + taps[support - 1] <= 1e-3; ) tail += taps[--support];
  const margin = 3 * Math.min(support + 1, half);
  return (
    2 ** Math.min(Math.ceil(Math.log2(length + 2 * margin)), Math.floor(Math.log2(3 * length - 2)))
  );
}
