import { range, ShmError } from '@shm/core';
import {
  Cursor,
  decodeNumbers,
  decodeText,
  isNumberType,
  malformed,
  type Numbers,
} from '../bytes.js';
import { type Channel, type Contents, viewOf } from '../contents.js';

const [PCM, FLOAT, EXTENSIBLE] = [1, 3, 0xfffe];

interface Format {
  readonly code: number;
  readonly channels: number;
  readonly sampleRate: number;
  /** Bytes in one sample of one channel. */
  readonly width: number;
}

function readFormat(chunk: Cursor): Format {
  const [tag, channels, sampleRate] = [chunk.uint16(), chunk.uint16(), chunk.uint32()];
  chunk.skip(4);
  const width = chunk.uint16() / channels;
  if (!Number.isInteger(width) || width < 1 || sampleRate === 0)
    throw malformed('its WAV format chunk is invalid');
  if (tag === EXTENSIBLE) chunk.skip(10);
  return { code: tag === EXTENSIBLE ? chunk.uint32() : tag, channels, sampleRate, width };
}

function readSamples(bytes: Uint8Array, { code, width }: Format, littleEndian: boolean): Numbers {
  if (code === PCM && width === 3) {
    // Into the high bytes of 32 bits, as SciPy reads them.
    const [low, high] = littleEndian ? [0, 2] : [2, 0];
    return new Int32Array(bytes.length / 3).map(
      (_, i) => (bytes[3 * i + high] << 24) | (bytes[3 * i + 1] << 16) | (bytes[3 * i + low] << 8),
    );
  }
  const type = code === FLOAT ? `float${8 * width}` : width === 1 ? 'uint8' : `int${8 * width}`;
  if ((code === PCM || code === FLOAT) && isNumberType(type))
    return decodeNumbers(bytes, type, littleEndian);
  throw new ShmError(
    'UNSUPPORTED_FORMAT',
    `it holds WAV format ${code} in ${8 * width} bits; save it as PCM or floating point`,
  );
}

function contentsOf(values: Numbers, { code, channels, sampleRate, width }: Format): Contents {
  const frames = values.length / channels;
  const fullScale = code === FLOAT ? 1 : 2 ** (8 * (width === 3 ? 4 : width) - 1);
  const channelsOf = (): Channel[] => {
    const scaled =
      code === FLOAT
        ? values
        : new Float64Array(values).map((value) => value / fullScale - (width === 1 ? 1 : 0));
    return range(channels).map((c) => ({
      sampleRate,
      samples: viewOf(scaled, [frames, channels]).pick(null, c),
    }));
  };
  return {
    arrays: new Map([['data', viewOf(values, channels === 1 ? [frames] : [frames, channels])]]),
    channels: channelsOf,
  };
}

/** RIFF, RIFX and RF64. The array holds the stored integers; records are scaled to ±1. */
export function parseWav(bytes: Uint8Array): Contents {
  const cursor = new Cursor(bytes, decodeText(bytes.subarray(0, 4)) !== 'RIFX');
  cursor.skip(12);
  let format: Format | undefined;
  let longSize: number | undefined;
  for (;;) {
    const [id, size] = [decodeText(cursor.take(4)), cursor.uint32()];
    if (id === 'data') {
      if (!format) throw malformed('its WAV data comes before its format');
      // A recorder that streams cannot know the size, and leaves it all ones.
      const data = cursor.take(size === 0xffffffff ? (longSize ?? cursor.remaining) : size);
      if (data.length % (format.width * format.channels) !== 0)
        throw malformed('its WAV data ends inside a frame');
      return contentsOf(readSamples(data, format, cursor.littleEndian), format);
    }
    const chunk = new Cursor(cursor.take(size + (size % 2)), cursor.littleEndian);
    if (id === 'fmt ') format = readFormat(chunk);
    if (id === 'ds64') [, longSize] = [chunk.uint64(), chunk.uint64()];
  }
}
