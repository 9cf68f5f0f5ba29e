import { range, ShmError } from '@shm/core';
import { malformed } from '../../bytes.js';
import type { Properties } from './metadata.js';

const RAW = 0xffffffff;
const MAX_TERMS = 64;

/** Applies a channel's chain of scales. Its last scale gives the result, and each names its input. */
export function applyScales(raw: Float64Array, properties: Properties, path: string): Float64Array {
  if (properties.get('NI_Scaling_Status') === 'scaled') return raw;
  const numbered = [...properties.keys()].map((key) =>
    Number(/^NI_Scale\[(\d+)\]_Scale_Type$/.exec(key)?.[1] ?? -1),
  );
  const count = Number(
    properties.get('NI_Number_Of_Scales') ?? numbered.reduce((a, b) => Math.max(a, b), -1) + 1,
  );

  const evaluate = (scale: number, depth: number): Float64Array => {
    const type = properties.get(`NI_Scale[${scale}]_Scale_Type`);
    // A scale with no type stands for the raw DAQmx input.
    if (scale === RAW || type === undefined) return raw;
    if (depth > MAX_TERMS) throw malformed(`the scales of ${path} form a loop`);
    const setting = (name: string, otherwise?: number): number => {
      const value = properties.get(`NI_Scale[${scale}]_${type}_${name}`) ?? otherwise;
      if (typeof value === 'number') return value;
      throw malformed(`scale ${scale} of ${path} has no ${name}`);
    };
    const input = evaluate(setting('Input_Source', scale - 1), depth + 1);
    if (type === 'AdvancedAPI') return input;
    if (type !== 'Linear' && type !== 'Polynomial') {
      throw new ShmError(
        'UNSUPPORTED_FORMAT',
        `${path} needs a ${type} scale, and only linear and polynomial ones are applied; export it as scaled data`,
      );
    }
    const coefficients =
      type === 'Linear'
        ? [setting('Y_Intercept'), setting('Slope')]
        : range(Math.min(setting('Coefficients_Size', 4), MAX_TERMS)).map((i) =>
            setting(`Coefficients[${i}]`),
          );
    return input.map((x) =>
      coefficients.reduceRight((total, coefficient) => total * x + coefficient, 0),
    );
  };
  return evaluate(count - 1, 0);
}
