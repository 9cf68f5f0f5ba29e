import { range } from '@shm/core';
import { defineKernel, type Kernel } from '../kernel.js';
import type { FunctionBuilder } from '../wasm/module.js';
import { type Int, i32 } from '../wasm/scalar.js';
import { f32x4, f64x2, type Vector } from '../wasm/simd.js';
import { type Complex, type ComplexOps, complexOps, type Precision } from './complex.js';

/**
 * A Stockham pass reads `radix` equal parts of its input side by side and writes them interleaved.
 * - `spread`: the first in float32, where the four numbers of a group go to different places.
 * - `middle`: any other but the last.
 * - `last`: needs no twiddles, and may work in place.
 */
export type PassKind = 'spread' | 'middle' | 'last';

type Butterfly = (x: readonly Complex[]) => Complex[];

function oddButterfly(
  fn: FunctionBuilder,
  ops: ComplexOps,
  precision: Precision,
  radix: number,
): Butterfly {
  const lanes = precision === 'float32' ? f32x4 : f64x2;
  const table = (wave: (angle: number) => number): Vector[] =>
    range(radix).map((m) => fn.vector(lanes.constant(wave((2 * Math.PI * m) / radix))));
  const [cosines, sines] = [table(Math.cos), table(Math.sin)];
  const half = range((radix - 1) / 2).map((j) => j + 1);
  return (x) => {
    const sums = half.map((j) => ops.add(x[j], x[radix - j]));
    const differences = half.map((j) => ops.sub(x[j], x[radix - j]));
    const y = [sums.reduce((total, z) => ops.add(total, z), x[0])];
    for (const k of half) {
      let even = x[0];
      let odd: Complex | undefined;
      for (const j of half) {
        even = ops.scale(sums[j - 1], cosines[(j * k) % radix], even);
        odd = ops.scale(differences[j - 1], sines[(j * k) % radix], odd);
      }
      [y[k], y[radix - k]] = ops.turn(even, odd as Complex);
    }
    return y;
  };
}

function butterflyOf(
  fn: FunctionBuilder,
  ops: ComplexOps,
  precision: Precision,
  radix: number,
): Butterfly {
  if (radix === 2) return ([a, b]) => [ops.add(a, b), ops.sub(a, b)];
  if (radix !== 4) return oddButterfly(fn, ops, precision, radix);
  return ([a, b, c, d]) => {
    const [even, evenGap, odd, oddGap] = [
      ops.add(a, c),
      ops.sub(a, c),
      ops.add(b, d),
      ops.sub(b, d),
    ];
    const [first, third] = ops.turn(evenGap, oddGap);
    return [ops.add(even, odd), first, ops.sub(even, odd), third];
  };
}

function transposed(fn: FunctionBuilder, [a, b, c, d]: readonly Vector[]): Vector[] {
  const mix = (x: Vector, y: Vector, lanes: number[]): Vector =>
    fn.vector(f32x4.shuffle(x, y, lanes));
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((lanes) => {
    const [top, bottom] = [mix(a, b, lanes), mix(c, d, lanes)];
    return [mix(top, bottom, [0, 1, 4, 5]), mix(top, bottom, [2, 3, 6, 7])];
  });
}

/** Parameters: input, output, twiddles, bytes in a part, bytes in a run that shares twiddles. */
function definePass(precision: Precision, inverse: boolean, radix: number, kind: PassKind): Kernel {
  return defineKernel((fn, from, to, twiddles, part, run) => {
    const ops = complexOps(fn, precision, inverse);
    const butterfly = butterflyOf(fn, ops, precision, radix);
    const multiples = (bytes: Int): Int[] =>
      range(radix).map((j) => (j === 0 ? 0 : fn.integer(i32.mul(bytes, j))));
    const [parts, runs] = [multiples(part), multiples(run)];
    const read = (): Complex[] => butterfly(parts.map((offset) => ops.load(i32.add(from, offset))));
    const write = (y: readonly Complex[]): void => {
      for (const [k, z] of y.entries()) ops.store(i32.add(to, runs[k]), 0, z);
      fn.advance(to, ops.bytes);
    };
    const end = i32.add(from, part);

    if (kind === 'last') {
      fn.until(from, end, ops.bytes, () => write(read()));
    } else if (kind === 'middle') {
      const pair = precision === 'float32' ? 8 : 16;
      fn.until(from, end, 0, () => {
        const w = range(radix - 1).map((k) => ops.twiddle(twiddles, k * pair));
        fn.until(from, i32.add(from, run), ops.bytes, () => {
          write(read().map((z, k) => (k === 0 ? z : ops.multiply(z, w[k - 1]))));
        });
        fn.advance(to, runs[radix - 1]);
        fn.advance(twiddles, (radix - 1) * pair);
      });
    } else {
      fn.until(from, end, 32, () => {
        const y = read().map((z, k) => {
          if (k === 0) return z;
          const [re, im] = ops.load(twiddles, (k - 1) * 32);
          return ops.multiply(z, [re, im]);
        });
        const [re, im] = [0, 1].map((i) =>
          transposed(
            fn,
            y.map((z) => z[i]),
          ),
        );
        for (const lane of range(4)) ops.store(to, lane * 32, [re[lane], im[lane]]);
        fn.advance(to, 4 * 32);
        fn.advance(twiddles, 3 * 32);
      });
    }
  });
}

const passes = new Map<string, Kernel>();

/** The kernel for one pass. All sizes share it, so it is compiled and optimised once. */
export function passKernel(...key: Parameters<typeof definePass>): Kernel {
  const kernel = passes.get(key.join()) ?? definePass(...key);
  passes.set(key.join(), kernel);
  return kernel;
}
