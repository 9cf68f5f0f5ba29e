import { mapValues, quantile, sizeOf } from '@shm/core';
import type { Values, Variables } from '@shm/nn';

/** A variable as it is saved. With a `mask`, `data` holds only the entries whose bit is set. */
export type Packed = Values & { readonly mask?: Float32Array };

/** A float32 holds whole numbers of this many bits exactly. */
const BITS = 24;

/** Leaves out the zeros, if that takes less room. */
export function pack(values: Values): Packed {
  const { shape, data } = values;
  const kept = data.filter((value) => value !== 0);
  const mask = new Float32Array(Math.ceil(data.length / BITS));
  if (kept.length + mask.length >= data.length) return values;
  for (let i = 0; i < data.length; i++)
    if (data[i] !== 0) mask[Math.floor(i / BITS)] += 1 << (i % BITS);
  return { shape, data: kept, mask };
}

export function unpack({ shape, data, mask }: Packed): Values {
  let next = 0;
  return {
    shape,
    data: mask
      ? new Float32Array(sizeOf(shape)).map((_, i) =>
          (mask[Math.floor(i / BITS)] >> (i % BITS)) & 1 ? data[next++] : 0,
        )
      : data,
  };
}

/** Zeroes the smallest weights of each layer but the first, which is small and feeds all the others. */
export function zeroSmallest(variables: Variables, sparsity: number): Variables {
  return mapValues(variables, (values, name) => {
    if (!name.endsWith('.weight') || name === 'conv0.weight') return values;
    const threshold = quantile(values.data.map(Math.abs), sparsity);
    return {
      shape: values.shape,
      data: values.data.map((weight) => (Math.abs(weight) < threshold ? 0 : weight)),
    };
  });
}
