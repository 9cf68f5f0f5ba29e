import type { NdArray, TypedArray } from 'ndarray';

/** An `ndarray` view of real numbers, with any strides and offset. */
export type NumericArray = NdArray<Exclude<TypedArray, BigInt64Array | BigUint64Array> | number[]>;

/** True for an `ndarray` view, whichever copy of the package made it. */
export function isNdArray(value: unknown): value is NumericArray {
  const view = value as Partial<NumericArray> | null | undefined;
  return Array.isArray(view?.shape) && Array.isArray(view?.stride) && view?.data !== undefined;
}

/** A shape as messages show it: `[2, 3]`. */
export function describeShape(shape: readonly number[]): string {
  return `[${shape.join(', ')}]`;
}

/** The number of elements in an array of this shape. */
export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((product, extent) => product * extent, 1);
}

/** Where run `index` along the last axis begins in the array's storage. */
export function signalStart({ shape, stride, offset }: NumericArray, index: number): number {
  let start = offset;
  for (let axis = shape.length - 2, rest = index; axis >= 0; axis--) {
    start += (rest % shape[axis]) * stride[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return start;
}

/**
 * Copies one run along the last axis into `target`. Runs are counted row-major over the other
 * axes: in `[record, channel, sample]` data, `index` is `record * channels + channel`.
 */
export function copySignal(
  array: NumericArray,
  index: number,
  target: Float32Array | Float64Array,
  firstSample: number = 0,
): void {
  const { data, shape, stride } = array;
  const step = stride[shape.length - 1];
  const start = signalStart(array, index) + firstSample * step;
  if (step === 1 && !Array.isArray(data)) target.set(data.subarray(start, start + target.length));
  else for (let i = 0; i < target.length; i++) target[i] = data[start + i * step];
}

/** A row-major copy of every element. */
export function flatten(array: NumericArray): Float64Array {
  if (array.shape.length === 0) return Float64Array.of(array.data[array.offset]);
  const length = array.shape[array.shape.length - 1];
  const values = new Float64Array(sizeOf(array.shape));
  for (let run = 0; run * length < values.length; run++) {
    copySignal(array, run, values.subarray(run * length, (run + 1) * length));
  }
  return values;
}
