import { type NumericArray, ShmError } from '@shm/core';
import ndarray from 'ndarray';
import { deinterleave, type Numbers } from './bytes.js';

/** How to read a file. */
export interface ReadOptions {
  /** The most bytes that a file may hold or expand to. Default 2 GiB. */
  readonly maxBytes?: number;
  /** Text files: the column separator, where it cannot be told from the file. */
  readonly delimiter?: string;
  /** Text files: the decimal mark, where it cannot be told from the file. */
  readonly decimal?: '.' | ',';
}

/** One sensor's samples, in a format that knows about channels. */
export interface Channel {
  readonly name?: string;
  readonly unit?: string;
  readonly sampleRate?: number;
  /** When the first sample was taken, in seconds. */
  readonly start?: number;
  readonly samples: NumericArray;
}

/** What a format's parser found. */
export interface Contents {
  readonly arrays: Map<string, NumericArray>;
  /** Text variables, such as channel names. */
  readonly texts?: Map<string, string[]>;
  /** Deferred, because a file that is not an evenly sampled signal still has arrays. */
  readonly channels?: (variable?: string) => Channel[];
}

export const DEFAULT_MAX_BYTES: number = 2 ** 31;

/** Counts what a file expands to, so that a damaged size field cannot exhaust memory. */
export class Budget {
  private readonly limit: number;
  remaining: number;

  constructor(limit: number) {
    this.limit = limit;
    this.remaining = limit;
  }

  spend(bytes: number): void {
    this.remaining -= bytes;
    if (this.remaining >= 0) return;
    throw new ShmError(
      'LIMIT_EXCEEDED',
      `it holds or expands to more than maxBytes, which is ${this.limit}`,
    );
  }
}

/** Unpacks a zlib stream, charging what comes out to `budget`. */
export type Inflate = (bytes: Uint8Array, budget: Budget) => Uint8Array;

/** What a parser is given besides the bytes. */
export interface Reading extends ReadOptions {
  readonly budget: Budget;
  readonly inflate: Inflate;
}

/** A view of `values`, which are stored with the first axis fastest if `columnMajor`. */
export function viewOf(
  values: Numbers,
  shape: readonly number[],
  columnMajor: boolean = false,
): NumericArray {
  if (!columnMajor) return ndarray(values, [...shape]);
  const stride = [1];
  for (const extent of shape.slice(0, -1)) stride.push(stride[stride.length - 1] * extent);
  return ndarray(values, [...shape], stride, 0);
}

/** Stores interleaved complex values as `name.re` and `name.im`. */
export function setComplex(
  arrays: Map<string, NumericArray>,
  name: string,
  values: Numbers,
  shape: readonly number[],
  columnMajor: boolean = false,
): void {
  for (const [part, suffix] of ['re', 'im'].entries()) {
    arrays.set(`${name}.${suffix}`, viewOf(deinterleave(values, 2, part), shape, columnMajor));
  }
}

/** As NumPy's own limit before version 2. `ndarray` generates code for every axis. */
export const MAX_RANK = 32;
