import { extend } from '../extend.js';
import { resamplePoly } from '../filters/resample.js';

const FINER = 4;
const MARGIN = 12;

/** Writes the signal at times `start`, `start + step`…, in samples. Past its ends it is 0. */
export type Sampler = (start: number, step: number, out: Float64Array) => void;

/** Band-limited interpolation: a cubic through a copy at four times the rate. */
export function samplerOf(signal: Float64Array): Sampler {
  const fine = resamplePoly(extend(signal, MARGIN, 'odd'), {
    up: FINER,
    down: 1,
    window: ['kaiser', 10],
  });
  const last = signal.length - 1 + 1e-9;
  return (start, step, out) => {
    for (let i = 0; i < out.length; i++) {
      const time = start + i * step;
      if (time < -1e-9 || time > last) {
        out[i] = 0;
        continue;
      }
      const position = FINER * (time + MARGIN);
      const at = position | 0;
      const t = position - at;
      const before = fine[at - 1];
      const left = fine[at];
      const right = fine[at + 1];
      const after = fine[at + 2];
      out[i] =
        left +
        t *
          (right -
            left +
            (t - 1) *
              ((t + 1) * (after - 2 * right + left) + (2 - t) * (before - 2 * left + right)) *
              (1 / 6));
    }
  };
}
