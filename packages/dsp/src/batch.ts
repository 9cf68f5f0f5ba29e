import {
  copySignal,
  describeValue,
  firstNonFinite,
  invalidArgument,
  isNdArray,
  isRecords,
  type NumericArray,
  type Records,
  ShmError,
  sizeOf,
} from '@shm/core';
import ndarray from 'ndarray';

/** One signal, as a plain or typed array. */
export type Signal = ArrayLike<number>;

/** Many signals along the last axis: `Records`, or an `ndarray` of any rank and strides. */
export type Signals = Records | NumericArray;

/** Any input, as a list of signals of one length. */
export interface Batch {
  /** The axes before the samples; none for one signal. */
  readonly shape: readonly number[];
  readonly count: number;
  readonly length: number;
  /** Where the input carries one. */
  readonly sampleRate?: number;
  /** Copies a signal, or a stretch of it, into `target`. Refuses NaN and Infinity. */
  read(index: number, target: Float64Array, firstSample?: number): void;
}

function viewOf(name: string, input: Signal | Signals): NumericArray {
  if (isRecords(input)) return input.data;
  if (isNdArray(input) && input.shape.length > 0) return input;
  if (Array.isArray(input)) {
    const at = input.findIndex((value) => typeof value !== 'number');
    if (at >= 0)
      throw invalidArgument(
        `${name}[${at}]`,
        input[at],
        'a number (pass many signals as Records or an ndarray)',
      );
  } else if (!ArrayBuffer.isView(input)) {
    throw invalidArgument(name, input, 'an array of samples, an ndarray or Records');
  }
  return ndarray(input as number[]);
}

function describePlace(input: Signal | Signals, shape: readonly number[], index: number): string {
  if (shape.length === 0) return '';
  if (shape.length !== 2) return `signal ${index}, `;
  const channel = index % shape[1];
  const channelName = isRecords(input) ? input.channels?.[channel] : undefined;
  return `record ${Math.floor(index / shape[1])}, channel ${channel}${channelName ? ` (${describeValue(channelName)})` : ''}, `;
}

/** Reads `input`, which errors call `name`, as a batch. */
export function batchOf(name: string, input: Signal | Signals): Batch {
  const view = viewOf(name, input);
  const shape = view.shape.slice(0, -1);
  const length = view.shape[shape.length];
  if (length === 0) throw new ShmError('NOT_ENOUGH_DATA', `${name} has no samples`);
  return {
    shape,
    count: sizeOf(shape),
    length,
    sampleRate: isRecords(input) ? input.sampleRate : undefined,
    read(index: number, target: Float64Array, firstSample: number = 0): void {
      copySignal(view, index, target, firstSample);
      const at = firstNonFinite(target);
      if (at < 0) return;
      throw new ShmError(
        'NON_FINITE',
        `${name} holds ${target[at]} at ${describePlace(input, shape, index)}sample ${firstSample + at}; fill or cut the gap first`,
      );
    },
  };
}
