import '@tensorflow/tfjs-backend-cpu';
import { createRandom, mapValues, sizeOf } from '@shm/core';
import { compiledEngine, differentiate, eagerEngine } from '@shm/nn';
import * as tf from '@tensorflow/tfjs-core';
import { expect } from 'vitest';

// Silences the cpu backend's advertisement.
tf.env().set('PROD', true);

export const engines = [
  ['compiled', compiledEngine],
  ['eager', eagerEngine],
];

export function normal(shape, seed = 0) {
  const random = createRandom(seed).fork(shape.join());
  return { shape, data: Float32Array.from({ length: sizeOf(shape) }, () => random.normal()) };
}

/** The value of `f`, and the gradient of a fixed weighted sum of it, as `d_name`. */
export function evaluate(engine, variables, f, weights = (shape) => normal(shape, 99).data) {
  const step = ({ state }) => {
    const { extras, gradients } = differentiate(state, () => {
      const value = f(state);
      return {
        loss: tf.sum(tf.mul(value, tf.tensor(weights(value.shape), value.shape))),
        extras: [value],
      };
    });
    const found = Object.entries(gradients).flatMap(([name, gradient]) =>
      gradient ? [[`d_${name}`, gradient]] : [],
    );
    return { outputs: { value: extras[0], ...Object.fromEntries(found) } };
  };
  const run = engine.open(variables, createRandom()).compile(step, {});
  // The second run shows that nothing is left over from the first.
  run({});
  return mapValues(run({}), (data) => data.slice());
}

export function expectParity(variables, f, tolerance = 2e-5) {
  const [compiled, eager] = engines.map(([, engine]) => evaluate(engine, variables, f));
  expect(Object.keys(compiled)).toEqual(Object.keys(eager));
  for (const [name, values] of Object.entries(eager)) {
    const peak = values.reduce((largest, x) => Math.max(largest, Math.abs(x) || 0), 1);
    expect(compiled[name], name).toBeAllClose(values, tolerance * peak);
  }
}
