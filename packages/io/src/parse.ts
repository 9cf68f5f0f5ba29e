import {
  checkPositive,
  invalidArgument,
  type NumericArray,
  type Records,
  ShmError,
} from '@shm/core';
import { Unzlib } from 'fflate';
import { decodeText, joinBytes, malformed } from './bytes.js';
import {
  Budget,
  type Contents,
  DEFAULT_MAX_BYTES,
  type Inflate,
  type Reading,
  type ReadOptions,
} from './contents.js';
import { parseCsv } from './formats/csv.js';
import { parseHdf5 } from './formats/hdf5.js';
import { parseLvm } from './formats/lvm.js';
import { parseMat5 } from './formats/mat5.js';
import { parseNpy, parseNpz } from './formats/npy.js';
import { parseTdms } from './formats/tdms/tdms.js';
import { parseUff } from './formats/uff.js';
import { parseWav } from './formats/wav.js';
import { type RecordsReadOptions, recordsOf } from './to-records.js';

type Parser = (bytes: Uint8Array, reading: Reading) => Contents | Promise<Contents>;

/** Formats are told by their first bytes, never by a file's name. */
const SIGNATURES: readonly (readonly [RegExp, Parser])[] = [
  [/^.NUMPY/s, parseNpy],
  [/^MATLAB.{118}(\0\cBIM|\cB\0MI)|^.HDF\r\n/s, parseHdf5],
  [/^TDSm/, parseTdms],
  [/^R(IFF|IFX|F64).{4}WAVE/s, parseWav],
  [/^(ï»¿)?LabVIEW Measurement/, parseLvm],
  [/^\s* {4}-1 *\r?\n {2,5}\d{1,4}(b|\s)/, parseUff],
  [/^PK[^ -~]{2}/, parseNpz],
  [/^MATLAB 5\.0 MAT-file|^.{124}[^ -~]{2}(IM|MI)/s, parseMat5],
];

function inflatePortably(bytes: Uint8Array, budget: Budget): Uint8Array {
  const chunks: Uint8Array[] = [];
  const stream = new Unzlib((chunk) => {
    budget.spend(chunk.length);
    chunks.push(chunk);
  });
  // Small pieces, so that the budget is checked before much is unpacked.
  for (let at = 0; at < bytes.length; at += 16384)
    stream.push(bytes.subarray(at, at + 16384), at + 16384 >= bytes.length);
  return joinBytes(chunks);
}

export async function parseContents(
  input: Uint8Array | ArrayBuffer,
  options: ReadOptions,
  unpack: Inflate = inflatePortably,
): Promise<Contents> {
  if (!ArrayBuffer.isView(input) && !(input instanceof ArrayBuffer))
    throw invalidArgument('bytes', input, 'a Uint8Array or an ArrayBuffer');
  const bytes = input instanceof ArrayBuffer ? new Uint8Array(input) : input;
  const limit = checkPositive('maxBytes', options.maxBytes ?? DEFAULT_MAX_BYTES);
  new Budget(limit).spend(bytes.length);
  const inflate: Inflate = (packed, budget) => {
    try {
      return unpack(packed, budget);
    } catch (error) {
      throw error instanceof ShmError
        ? error
        : malformed(`its compressed data is damaged (${(error as Error).message})`, error);
    }
  };
  const start = decodeText(bytes.subarray(0, 128), 'latin1');
  const parse = SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? parseCsv;
  return parse(bytes, { ...options, budget: new Budget(limit), inflate });
}

/**
 * Every numeric array in a file's bytes, shaped as its own tool shows it. Nested arrays are named
 * `a.b`, `s(2).b` and `c{1}`, and complex ones `h.re` and `h.im`. A format with one unnamed array
 * calls it `data`. The first bytes tell the format.
 * @throws `UNSUPPORTED_FORMAT`, `MALFORMED_FILE`, `AMBIGUOUS_FILE` if text can be read in two ways,
 * and `LIMIT_EXCEEDED` above `maxBytes`.
 * @example
 * const arrays = await parseArrays(encodeNpz({ strain: signal }));
 * arrays.get('strain')?.shape; // [1024]
 */
export async function parseArrays(
  bytes: Uint8Array | ArrayBuffer,
  options: ReadOptions = {},
): Promise<Map<string, NumericArray>> {
  return (await parseContents(bytes, options)).arrays;
}

/**
 * The signals in a file's bytes, with its sample rate, units and channel names. Gaps are NaN.
 * @throws As {@link parseArrays} does; also `AMBIGUOUS_FILE` if an option must settle the rate, the
 * array or its axes, `SAMPLE_RATE_MISMATCH`, and `NOT_ENOUGH_DATA` if it holds no signal.
 * @example
 * const upload = new Blob(['time [ms],tip [g]\n0,1.5\n10,2.5\n20,0.5\n']);
 * (await parseRecords(await upload.arrayBuffer())).sampleRate; // 100
 */
export async function parseRecords(
  bytes: Uint8Array | ArrayBuffer,
  options: RecordsReadOptions = {},
): Promise<Records> {
  return recordsOf(await parseContents(bytes, options), options);
}
