import { type NumericArray, sum } from '@shm/core';
import {
  Cursor,
  decodeNumbers,
  decodeText,
  joinNumbers,
  malformed,
  type NumberType,
  widthOf,
} from '../../bytes.js';
import {
  type Budget,
  type Channel,
  type Contents,
  type Reading,
  setComplex,
  viewOf,
} from '../../contents.js';
import { rateOfStep } from '../../time-axis.js';
import {
  isComplex,
  numberTypeOf,
  type RawIndex,
  readMetadata,
  type TdmsObject,
  valueBytes,
} from './metadata.js';
import { applyScales } from './scaling.js';

const FLAGS = { metadata: 2, newList: 4, rawData: 8, interleaved: 32, bigEndian: 64 } as const;

/** Where one channel's values lie in a chunk. */
interface Lane {
  readonly object: TdmsObject;
  readonly type?: NumberType;
  readonly start: number;
  readonly stride: number;
  readonly width: number;
  readonly count: number;
  readonly bit?: number;
}

function layOut(
  objects: readonly TdmsObject[],
  interleaved: boolean,
): { lanes: Lane[]; chunkBytes: number } {
  const indices = objects.map(({ index }) => index as RawIndex);
  const [{ daqmx }] = indices;
  if (daqmx) {
    const sizes = daqmx.widths.map(() => 0);
    for (const index of indices) {
      const buffer = index.daqmx?.scaler.buffer ?? Number.NaN;
      if (!(buffer in sizes)) throw malformed('a TDMS segment mixes DAQmx buffers');
      sizes[buffer] = Math.max(sizes[buffer], index.count * daqmx.widths[buffer]);
    }
    const lanes = indices.map(({ count, daqmx: own = daqmx }, i) => {
      const { type, buffer, offset, bit } = own.scaler;
      return {
        object: objects[i],
        type,
        start: sum(sizes.slice(0, buffer)) + offset,
        stride: daqmx.widths[buffer],
        width: widthOf(type),
        count,
        bit,
      };
    });
    return { lanes, chunkBytes: sum(sizes) };
  }
  const rowBytes = interleaved ? sum(indices.map(({ code }) => valueBytes(code))) : 0;
  let next = 0;
  const lanes = indices.map(({ code, count, bytes }, i) => {
    const [start, width] = [next, bytes / count];
    next += interleaved ? width : bytes;
    return {
      object: objects[i],
      type: numberTypeOf(code),
      start,
      stride: rowBytes || width,
      width,
      count,
    };
  });
  return { lanes, chunkBytes: sum(indices.map(({ bytes }) => bytes)) };
}

/** The last chunk may be partial, and then gives the whole values that it has. */
function readRaw(
  raw: Uint8Array,
  objects: readonly TdmsObject[],
  flags: number,
  budget: Budget,
): void {
  const { lanes, chunkBytes } = layOut(objects, (flags & FLAGS.interleaved) !== 0);
  if (!(chunkBytes > 0)) throw malformed('a TDMS segment has data but no channel to hold it');
  for (const { object, type, start, stride, width, count, bit } of lanes) {
    if (!type) continue;
    const inLast = Math.min(
      Math.max(Math.floor(((raw.length % chunkBytes) - start - width) / stride) + 1, 0),
      count,
    );
    const total = Math.floor(raw.length / chunkBytes) * count + inLast;
    budget.spend(total * Math.max(width, 8));
    const packed = new Uint8Array(total * width);
    for (let done = 0, chunk = start; done < total; done += count, chunk += chunkBytes) {
      const values = Math.min(count, total - done);
      if (stride === width) packed.set(raw.subarray(chunk, chunk + values * width), done * width);
      else
        for (let i = 0; i < values; i++)
          for (let byte = 0; byte < width; byte++)
            packed[(done + i) * width + byte] = raw[chunk + i * stride + byte];
    }
    const stored = decodeNumbers(packed, type, !(flags & FLAGS.bigEndian), true);
    const numbers = stored instanceof Float64Array ? stored : new Float64Array(stored);
    object.pieces.push(bit === undefined ? numbers : numbers.map((value) => (value >> bit) & 1));
  }
}

function readObjects(bytes: Uint8Array, budget: Budget): Map<string, TdmsObject> {
  const objects = new Map<string, TdmsObject>();
  const order = new Set<TdmsObject>();
  for (const cursor = new Cursor(bytes); cursor.remaining > 0; ) {
    if (decodeText(cursor.take(4)) !== 'TDSm')
      throw malformed(`it has no TDMS segment at byte ${cursor.position - 4}`);
    cursor.littleEndian = true;
    const flags = cursor.uint32();
    cursor.littleEndian = !(flags & FLAGS.bigEndian);
    const [, length, metadataLength] = [cursor.uint32(), cursor.uint64(), cursor.uint64()];
    // A logger that was cut off leaves the length all ones.
    const segment = new Cursor(
      cursor.take(length === 2 ** 64 ? cursor.remaining : length),
      cursor.littleEndian,
    );
    const metadata = new Cursor(segment.take(metadataLength), cursor.littleEndian);
    if (flags & FLAGS.metadata) {
      if (flags & FLAGS.newList) order.clear();
      readMetadata(metadata, objects, order);
    }
    budget.spend(16 * order.size);
    const active = [...order].filter((object) => object.active && object.index?.count);
    if (flags & FLAGS.rawData && segment.remaining > 0 && active.length > 0)
      readRaw(segment.take(segment.remaining), active, flags, budget);
  }
  return objects;
}

/** National Instruments' TDMS. Arrays are scaled, and named by their paths: `/'group'/'channel'`. */
export function parseTdms(bytes: Uint8Array, { budget }: Reading): Contents {
  const objects = readObjects(bytes, budget);
  const arrays = new Map<string, NumericArray>();
  const channels: Channel[] = [];
  const groups: string[] = [];
  for (const { path, pieces, index, properties } of objects.values()) {
    if (pieces.length === 0) continue;
    const raw = joinNumbers(pieces);
    if (isComplex(index?.code ?? 0)) {
      setComplex(arrays, path, raw, [Math.floor(raw.length / 2)]);
      continue;
    }
    const [group = '', name = path] = [...path.matchAll(/\/'((?:[^']|'')*)'/g)].map(
      (match) => match[1],
    );
    const inherited = new Map([
      ...(objects.get('/')?.properties ?? []),
      ...(objects.get(`/'${group}'`)?.properties ?? []),
      ...properties,
    ]);
    const samples = viewOf(applyScales(raw, inherited, path), [raw.length]);
    const began = Number(inherited.get('wf_start_time'));
    arrays.set(path, samples);
    groups.push(group.replaceAll("''", "'"));
    channels.push({
      name: name.replaceAll("''", "'"),
      unit:
        String(inherited.get('unit_string') ?? inherited.get('NI_UnitDescription') ?? '') ||
        undefined,
      sampleRate: rateOfStep(Number(inherited.get('wf_increment'))),
      start: began > 0 ? began + Number(inherited.get('wf_start_offset') ?? 0) : undefined,
      samples,
    });
  }
  const repeats = new Set(channels.map(({ name }) => name)).size < channels.length;
  return {
    arrays,
    channels: () =>
      channels.map((channel, i) =>
        repeats ? { ...channel, name: `${groups[i]}/${channel.name}` } : channel,
      ),
  };
}
