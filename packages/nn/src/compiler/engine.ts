import { Arena, createNoise } from '@shm/compute';
import { mapValues, type Random, sizeOf, sum } from '@shm/core';
import {
  checkFeed,
  checkUpdate,
  type Engine,
  type Runner,
  type Session,
  type Shapes,
  type Step,
  type Variables,
} from '../engine.js';
import { compile } from './compile.js';
import { trace } from './trace.js';

function open(state: Variables, random: Random): Session {
  const arena = new Arena(
    'the network',
    3 * sum(Object.values(state).map(({ data }) => data.byteLength)),
  );
  const slots = mapValues(state, ({ shape, data }, name) => ({
    shape,
    address: arena.put(checkFeed(name, data, shape)),
  }));
  const viewOf = (name: string): Float32Array =>
    arena.floats(slots[name].address, sizeOf(slots[name].shape));
  const writeNoise = createNoise(arena, random);
  const compiled = new WeakMap<Step, Map<string, Runner>>();
  return {
    compile(step: Step, feeds: Shapes): Runner {
      const runners = compiled.get(step) ?? new Map<string, Runner>();
      const key = JSON.stringify(feeds);
      const runner =
        runners.get(key) ??
        compile(
          trace(
            step,
            mapValues(slots, ({ shape }) => shape),
            feeds,
          ),
          arena,
          slots,
          writeNoise,
        );
      compiled.set(step, runners.set(key, runner));
      return runner;
    },
    read: (name) => ({ shape: slots[name].shape, data: viewOf(name).slice() }),
    write(variables: Variables): void {
      for (const [name, { shape, data }] of Object.entries(variables)) {
        checkUpdate(name, shape, slots[name]?.shape);
        viewOf(name).set(data);
      }
    },
  };
}

/**
 * The default engine. It traces a step on shapes alone, fuses it into WebAssembly SIMD over one
 * planned arena, and needs no tfjs backend. Compiling a step throws `UNSUPPORTED_OP` if it uses an
 * op that the compiler lacks.
 * @example
 * const session = compiledEngine.open({}, createRandom());
 * const run = session.compile(({ feeds }) => ({ outputs: { y: tf.square(feeds.x) } }), { x: [2] });
 * run({ x: Float32Array.of(2, 3) }).y; // [4, 9]
 */
export const compiledEngine: Engine = { open };
