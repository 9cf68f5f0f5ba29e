import { defineKernel, f64x2, i32, type Kernel, v128 } from '@shm/compute';
import { range } from '@shm/core';
import { type Extension, readExtended, wrap } from '../extend.js';
import { BLOCK, stageOf } from './stage.js';

/** Outputs that share each load of the taps. More would not fit the registers. */
const GROUP = 6;

const kernels = new Map<number, Kernel>();

/** Inner products of the taps with windows `down` samples apart, stored `step` bytes apart. */
function windowsKernel(down: number): Kernel {
  const kernel =
    kernels.get(down) ??
    defineKernel((fn, x, groups, taps, tapsEnd, to, step) => {
      fn.repeat(groups, () => {
        const first = fn.vector(v128.load(taps));
        const sums = range(GROUP).map((i) =>
          fn.vector(f64x2.mul(first, v128.load(x, 8 * i * down))),
        );
        const [tap, sample] = [taps, x].map((start) => fn.integer(i32.add(start, 16)));
        fn.until(tap, tapsEnd, 16, () => {
          const pair = fn.vector(v128.load(tap));
          for (const [i, total] of sums.entries())
            fn.set(total, f64x2.multiplyAdd(pair, v128.load(sample, 8 * i * down), total));
          fn.advance(sample, 16);
        });
        for (let i = 0; i < GROUP; i += 2) {
          const [even, odd] = [0, 1].map((k) => f64x2.shuffle(sums[i], sums[i + 1], [k, k + 2]));
          const both = fn.vector(f64x2.add(even, odd));
          for (const lane of [0, 1]) {
            fn.emit(f64x2.storeLane(to, 0, both, lane));
            fn.advance(to, step);
          }
        }
        fn.advance(x, 8 * GROUP * down);
      });
    });
  kernels.set(down, kernel);
  return kernel;
}

/** Writes the filtered signal into `out`, from sample `first` at the raised rate. */
export type Polyphase = (
  x: Float64Array,
  first: number,
  out: Float64Array,
  mode: Extension,
) => void;

/**
 * Puts `up - 1` zeros after each sample, convolves with `taps`, and keeps every `down`th sample,
 * without computing any of the zeros or the dropped samples.
 */
export function polyphase(taps: Float64Array, up: number, down: number): Polyphase {
  const width = 2 * Math.ceil(taps.length / up / 2);
  const bank = new Float64Array(up * width);
  for (let k = 0; k < taps.length; k++)
    bank[(k % up) * width + width - 1 - Math.floor(k / up)] = taps[k];
  const kernel = windowsKernel(down);

  return (x, first, out, mode) => {
    const groups = Math.ceil(
      Math.min(out.length / up, Math.max(BLOCK / Math.max(up, down), 4 * GROUP)) / GROUP,
    );
    const [made, read] = [groups * GROUP * up, (groups * GROUP + 1) * down + width];
    const arena = stageOf(bank.length + read + made);
    const [input, output] = [8 * bank.length, 8 * (bank.length + read)];
    const run = arena.bind(kernel);
    const phase = wrap(first, up);
    arena.f64.set(bank);
    for (let done = 0; done < out.length; done += made) {
      const count = Math.min(made, out.length - done);
      const used = Math.ceil(count / up / GROUP);
      const start = (first - phase + done * down) / up - width + 1;
      readExtended(x, start, arena.doubles(input, read - (groups - used) * GROUP * down), mode);
      for (let i = 0, centre = phase; i < up && i < count; i++, centre += down) {
        const row = 8 * width * (centre % up);
        run(
          input + 8 * Math.floor(centre / up),
          used,
          row,
          row + 8 * width,
          output + 8 * i,
          8 * up,
        );
      }
      out.set(arena.doubles(output, count), done);
    }
  };
}
