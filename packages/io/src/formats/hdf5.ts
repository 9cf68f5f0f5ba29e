import { type NumericArray, ShmError, sizeOf } from '@shm/core';
import type { Dataset, File, Group, Reference } from 'h5wasm';
import { deinterleave, malformed, type Numbers, withoutBigInts } from '../bytes.js';
import { type Budget, type Contents, type Reading, setComplex, viewOf } from '../contents.js';
import { cellName, checkDepth, densify, fieldName, matlabStrings } from './matlab.js';

/** HDF5's datatype classes. */
const CLASS = { integer: 0, float: 1, compound: 6, reference: 7, enumeration: 8 } as const;

interface Found {
  readonly file: File;
  readonly budget: Budget;
  readonly arrays: Map<string, NumericArray>;
  readonly texts: Map<string, string[]>;
}

type Entity = Dataset | Group;

const isGroup = (entity: Entity): entity is Group => entity.type === 'Group';
const attribute = (entity: Entity, name: string): unknown => entity.attrs[name]?.value;
const isComplex = ({ metadata }: Dataset): boolean =>
  /^(real,imag|r,i)$/.test(metadata.compound_type?.members.map(({ name }) => name).join() ?? '');

/** Complex values come interleaved. */
function numbersOf(dataset: Dataset, budget: Budget): Numbers {
  budget.spend(Math.max(dataset.metadata.size, 8) * sizeOf(dataset.shape ?? []));
  const { value } = dataset;
  if (isComplex(dataset)) return Float64Array.from((value as number[][]).flat(), Number);
  return ArrayBuffer.isView(value)
    ? withoutBigInts(value as Numbers)
    : Float64Array.from([value].flat(), Number);
}

function readSparse(group: Group, name: string, { arrays, budget }: Found): void {
  const [rows, columnStarts, stored] = ['ir', 'jc', 'data'].map((part) => {
    const dataset = group.get(part) as Dataset | null;
    return dataset ? numbersOf(dataset, budget) : new Float64Array(0);
  });
  const shape = [Number(attribute(group, 'MATLAB_sparse')), columnStarts.length - 1];
  const parts = stored.length > rows.length ? [`${name}.re`, `${name}.im`] : [name];
  for (const [p, part] of parts.entries()) {
    const values = deinterleave(stored, parts.length, p);
    arrays.set(part, viewOf(densify({ rows, columnStarts, values }, shape, budget), shape, true));
  }
}

function follow(
  dataset: Dataset,
  nameOf: (index: number, count: number) => string,
  depth: number,
  found: Found,
): void {
  found.budget.spend(64 * sizeOf(dataset.shape ?? []));
  const references = [dataset.value].flat() as Reference[];
  for (const [i, reference] of references.entries())
    visit(
      found.file.dereference(reference) as unknown as Entity,
      nameOf(i, references.length),
      depth + 1,
      found,
    );
}

function readGroup(group: Group, name: string, depth: number, found: Found): void {
  for (const key of group.keys().filter((key) => !key.startsWith('#'))) {
    const member = group.get(key) as Entity;
    // In a struct array, each field is a list of references with no class of its own.
    const isField =
      name &&
      member.type === 'Dataset' &&
      !isGroup(member) &&
      member.metadata.type === CLASS.reference &&
      !attribute(member, 'MATLAB_class');
    if (isField) follow(member, (index, count) => fieldName(name, key, index, count), depth, found);
    else visit(member, name ? `${name}.${key}` : key, depth + 1, found);
  }
}

function readDataset(dataset: Dataset, name: string, depth: number, found: Found): void {
  const matlabClass = attribute(dataset, 'MATLAB_class');
  const { type } = dataset.metadata;
  // MATLAB stores the axes reversed, which is its own column-major order.
  const isMatlab = matlabClass !== undefined;
  const shape = isMatlab ? (dataset.shape ?? []).toReversed() : (dataset.shape ?? []);
  if (attribute(dataset, 'MATLAB_empty')) {
    const extents = Array.from(numbersOf(dataset, found.budget));
    if (/^(double|single|u?int\d+|logical)$/.test(String(matlabClass)))
      found.arrays.set(name, viewOf(new Float64Array(0), extents, true));
  } else if (type === CLASS.reference)
    follow(dataset, (index) => cellName(name, index), depth, found);
  else if (matlabClass === 'char')
    found.texts.set(name, matlabStrings(numbersOf(dataset, found.budget), shape[0]));
  else if (type === CLASS.compound && isComplex(dataset))
    setComplex(found.arrays, name, numbersOf(dataset, found.budget), shape, isMatlab);
  else if (
    dataset.shape &&
    (type === CLASS.integer || type === CLASS.float || type === CLASS.enumeration)
  ) {
    found.arrays.set(name, viewOf(numbersOf(dataset, found.budget), shape, isMatlab));
  }
}

function visit(entity: Entity, name: string, depth: number, found: Found): void {
  checkDepth(depth);
  found.budget.spend(1024);
  // Links and named types hold no data, and an object holds only an index into MATLAB's private store.
  if (
    (entity?.type !== 'Group' && entity?.type !== 'Dataset') ||
    attribute(entity, 'MATLAB_object_decode')
  )
    return;
  if (!isGroup(entity)) readDataset(entity, name, depth, found);
  else if (attribute(entity, 'MATLAB_sparse') !== undefined) readSparse(entity, name, found);
  else readGroup(entity, name, depth, found);
}

/** MAT v7.3, and plain HDF5. The library is loaded on first use. */
export async function parseHdf5(bytes: Uint8Array, { budget }: Reading): Promise<Contents> {
  const h5wasm = await import('h5wasm');
  const { FS, activate_throwing_error_handler } = await h5wasm.ready;
  // Otherwise HDF5 prints its errors and carries on.
  activate_throwing_error_handler();
  const path = '/shm-input.h5';
  FS.writeFile(path, bytes);
  let file: File | undefined;
  try {
    file = new h5wasm.File(path, 'r');
    const found = { file, budget, arrays: new Map(), texts: new Map() };
    readGroup(file, '', 0, found);
    return { arrays: found.arrays, texts: found.texts };
  } catch (error) {
    throw error instanceof ShmError
      ? error
      : malformed('its HDF5 data is cut short or damaged', error);
  } finally {
    file?.close();
    FS.unlink(path);
  }
}
