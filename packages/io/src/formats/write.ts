import {
  checkRecords,
  describeShape,
  flatten,
  invalidArgument,
  isNdArray,
  type NumericArray,
  type Records,
  range,
  ShmError,
} from '@shm/core';
import { zipSync, zlibSync } from 'fflate';
import ndarray from 'ndarray';
import Papa from 'papaparse';
import { bytesOf, joinBytes } from '../bytes.js';
import { NPY_MAGIC } from './npy.js';

/** An `ndarray`, or a list of numbers for one axis, or a number for none. */
export type Writable = NumericArray | ArrayLike<number> | number;

/** Arrays by name. */
export type Writables = Readonly<Record<string, Writable>> | ReadonlyMap<string, Writable>;

const viewOf = (array: Writable): NumericArray =>
  typeof array === 'number'
    ? ndarray([array], [])
    : isNdArray(array)
      ? array
      : ndarray(array as number[]);
const entriesOf = (arrays: Writables): [string, Writable][] =>
  arrays instanceof Map ? [...arrays] : Object.entries(arrays);
const valuesOf = (view: NumericArray): Float32Array | Float64Array =>
  view.data instanceof Float32Array ? new Float32Array(flatten(view)) : flatten(view);
const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/**
 * The bytes of an npy file: float32 if the array is, else float64.
 * @example
 * await writeAtomically('records.npy', encodeNpy(records.data));
 */
export function encodeNpy(array: Writable): Uint8Array {
  const view = viewOf(array);
  const values = valuesOf(view);
  const shape = describeShape(view.shape).slice(1, -1) + (view.shape.length === 1 ? ',' : '');
  const fields = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${shape}), }`;
  const header = `${fields.padEnd(64 * Math.ceil((fields.length + 11) / 64) - 11)}\n`;
  return joinBytes([
    Uint8Array.of(...NPY_MAGIC, 1, 0, header.length & 255, header.length >> 8),
    utf8(header),
    bytesOf(values),
  ]);
}

/**
 * The bytes of an npz file, as `numpy.savez` writes it.
 * @example
 * await writeAtomically('records.npz', encodeNpz({ data: records.data, fs: records.sampleRate }));
 */
export function encodeNpz(arrays: Writables): Uint8Array {
  const members = entriesOf(arrays).map(([name, array]) => [`${name}.npy`, encodeNpy(array)]);
  return zipSync(Object.fromEntries(members), { level: 0, mtime: '1980-06-01' });
}

function matElement(
  type: number,
  bytes: Uint8Array,
  padding: number = -bytes.length & 7,
): Uint8Array {
  return joinBytes([bytesOf(Uint32Array.of(type, bytes.length)), bytes, new Uint8Array(padding)]);
}

/**
 * The bytes of a compressed MAT v5 file. A list becomes a row vector.
 * @throws `INVALID_ARGUMENT` for a name that MATLAB would refuse.
 * @example
 * await writeAtomically('tone.mat', encodeMat({ data: signal, fs: 1000 }));
 */
export function encodeMat(arrays: Writables): Uint8Array {
  const variables = entriesOf(arrays).map(([name, array]) => {
    if (!/^[a-z]\w{0,62}$/i.test(name))
      throw invalidArgument(
        'a variable name',
        name,
        'a letter, then up to 62 letters, digits or underscores',
      );
    const view = viewOf(array);
    const values = valuesOf(
      view.shape.length > 1 ? view.transpose(...range(view.shape.length).reverse()) : view,
    );
    const [arrayClass, type] = values instanceof Float32Array ? [7, 7] : [6, 9];
    const shape = view.shape.length > 1 ? view.shape : [1, values.length];
    const parts = [
      matElement(6, bytesOf(Uint32Array.of(arrayClass, 0))),
      matElement(5, bytesOf(Int32Array.from(shape))),
      matElement(1, utf8(name)),
      matElement(type, bytesOf(values)),
    ];
    return matElement(15, zlibSync(matElement(14, joinBytes(parts))), 0);
  });
  return joinBytes([
    utf8('MATLAB 5.0 MAT-file'.padEnd(124)),
    Uint8Array.of(0, 1, 0x49, 0x4d),
    ...variables,
  ]);
}

/**
 * Rows as CSV. Text that a spreadsheet would run as a formula is marked as text.
 * @example
 * encodeTable([['file', 'novelty'], ['run.csv', 0.4]]); // 'file,novelty\nrun.csv,0.4\n'
 */
export function encodeTable(rows: readonly (readonly (string | number | null)[])[]): string {
  return `${Papa.unparse(rows as unknown[][], { escapeFormulae: true, newline: '\n' })}\n`;
}

/**
 * One record as CSV: a time column, then a column for each channel, with units in brackets.
 * @throws `SHAPE_MISMATCH` unless there is exactly one record.
 * @example
 * await writeAtomically('first.csv', encodeCsv(selectRecords(records, [0])));
 */
export function encodeCsv(records: Records): string {
  const [count, channels, length] = checkRecords('records', records).data.shape;
  if (count !== 1) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `records holds ${count} records, but a CSV file holds one; use selectRecords`,
    );
  }
  const names = range(channels).map((c) => {
    const unit = records.units?.[c];
    return `${records.channels?.[c] ?? `channel ${c + 1}`}${unit ? ` [${unit}]` : ''}`;
  });
  const start = records.time?.[0] ?? 0;
  const rows = range(length).map((i) => {
    const cells = [start + i / records.sampleRate];
    for (let c = 0; c < channels; c++) cells.push(records.data.get(0, c, i));
    return cells.join(',');
  });
  return `${encodeTable([['time [s]', ...names]])}${rows.join('\n')}\n`;
}
