import { Arena, createNoise } from '@shm/compute';
import { mapValues, type Random, sizeOf } from '@shm/core';
import * as tf from '@tensorflow/tfjs-core';
import {
  checkFeed,
  checkUpdate,
  type Engine,
  type Session,
  type StepInput,
  type Values,
  type Variables,
} from './engine.js';

const toTensor = ({ data, shape }: Values): tf.Tensor => tf.tensor(data, [...shape], 'float32');
const toValues = (tensor: tf.Tensor): Values => ({
  shape: tensor.shape,
  data: new Float32Array(tensor.dataSync()),
});

/** The same numbers that the compiled engine draws. */
function noiseTensors(random: Random): StepInput['uniform'] {
  const arena = new Arena('noise');
  const writeNoise = createNoise(arena, random);
  let space = { address: 0, size: 0 };
  return (shape) => {
    const size = sizeOf(shape);
    if (size > space.size) space = { address: arena.allocate(4 * size), size };
    writeNoise(space.address, size);
    return toTensor({ shape, data: arena.floats(space.address, size).slice() });
  };
}

function open(initial: Variables, random: Random): Session {
  // State lives outside tfjs between steps, so that no tensor outlives a call.
  const state = { ...initial };
  const write = (variables: Variables): void => {
    for (const [name, { shape, data }] of Object.entries(variables)) {
      checkUpdate(name, shape, state[name]?.shape);
      state[name] = { shape, data: data.slice() };
    }
  };
  const uniform = noiseTensors(random);
  return {
    write,
    read: (name) => ({ shape: state[name].shape, data: state[name].data.slice() }),
    compile: (step, shapes) => (feeds) =>
      tf.tidy(() => {
        const result = step({
          state: mapValues(state, toTensor),
          feeds: mapValues(shapes, (shape, name) =>
            toTensor({ shape, data: checkFeed(name, feeds[name], shape) }),
          ),
          uniform,
        });
        write(mapValues(result.state ?? {}, toValues));
        return mapValues(result.outputs, (tensor) => toValues(tensor).data);
      }),
  };
}

/**
 * Runs steps op by op on the active tfjs backend, which you import yourself.
 * @example
 * // After importing '@tensorflow/tfjs-backend-cpu' or '@tensorflow/tfjs-node'.
 * await train(training, { engine: eagerEngine });
 */
export const eagerEngine: Engine = { open };
