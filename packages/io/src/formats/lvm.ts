import { flatten, invalidArgument, type NumericArray, range, ShmError } from '@shm/core';
import ndarray from 'ndarray';
import { joinNumbers, malformed } from '../bytes.js';
import type { Channel, Contents, Reading } from '../contents.js';
import { type Decimal, parseNumber, parseTimestamp } from '../text/cells.js';
import type { ColumnKind } from '../text/dialect.js';
import { countLines, filledLines, readText } from '../text/lines.js';
import { readTable } from '../text/table.js';
import { rateOf, rateOfStep } from '../time-axis.js';

const END_OF_HEADER = '***End_of_Header***';

type Fields = Map<string, string[]>;

interface Segment {
  readonly data: NumericArray;
  /** The time of day at which it was taken, in seconds. */
  readonly clock: number;
  channels(): Channel[];
}

function fieldsOf(header: string, delimiter: string): Fields {
  const rows = header.split(/\r?\n/).map((line) => line.split(delimiter));
  return new Map(rows.map((cells) => [cells[0], cells]));
}

function readSegment(
  text: string,
  firstLine: number,
  file: Fields,
  delimiter: string,
  reading: Reading,
): Segment {
  const end = text.indexOf(END_OF_HEADER);
  const [headings, firstRow] = filledLines(text, 200).filter(({ start }) => start > end);
  if (end < 0 || !firstRow || !headings.text.startsWith('X_Value'))
    throw malformed(`the LVM segment at line ${firstLine} has no headings or no data`);
  const fields = fieldsOf(text.slice(0, end), delimiter);
  const decimal: Decimal =
    file.get('Decimal_Separator')?.[1] === ',' ||
    (delimiter !== ',' && /\d,\d/.test(fields.get('Delta_X')?.[1] ?? ''))
      ? ','
      : '.';
  const names = headings.text.split(delimiter);
  const hasComments = firstRow.text.split(delimiter).length >= names.length;
  if (names.at(-1) === 'Comment' && !hasComments) names.pop();
  const kinds = names.map((name): ColumnKind => (name === 'Comment' ? 'text' : 'number'));
  const dialect = {
    delimiter,
    decimal,
    kinds,
    preamble: [],
    firstRow: { ...firstRow, number: firstLine + firstRow.number - 1 },
  };
  // Comments may appear on any row, so the table always has room for them.
  const table = readTable(
    text,
    { ...dialect, kinds: kinds.at(-1) === 'text' ? kinds : [...kinds, 'text'] },
    reading.budget,
  );
  const whole = ndarray(table.values, [
    table.rows,
    table.values.length / Math.max(table.rows, 1),
  ]).hi(table.rows, names.length);
  const hasTimes = file.get('X_Columns')?.[1] !== 'No';
  const number = (field: string, column: number): number | undefined =>
    parseNumber(fields.get(field)?.[column] ?? 'x', decimal);

  const channelOf = (column: number): Channel => {
    // A channel that is shorter than the others leaves its cells empty.
    const length =
      flatten(whole.pick(null, column)).findLastIndex((value) => !Number.isNaN(value)) + 1;
    const times = hasTimes
      ? flatten(whole.pick(null, names.lastIndexOf('X_Value', column)).hi(length))
      : undefined;
    const step = number('Delta_X', column);
    const measured = times && rateOf(times, 1, (row) => `line ${table.lines[row]}`);
    return {
      name: names[column],
      unit: fields.get('Y_Unit_Label')?.[column] || undefined,
      sampleRate: measured ?? rateOfStep(step),
      start: times?.[0] ?? number('X0', column),
      samples: whole.pick(null, column).hi(length),
    };
  };
  const columns = range(names.length).filter(
    (c) => kinds[c] === 'number' && names[c] !== 'X_Value',
  );
  return {
    data: hasTimes ? whole : whole.lo(0, 1),
    clock: parseTimestamp(fields.get('Time')?.[1] ?? '')?.seconds ?? Number.NaN,
    channels: () => columns.map(channelOf).filter(({ samples }) => samples.size > 0),
  };
}

/** Joins segments, if each takes up where the last left off. */
function joinSegments(segments: readonly Segment[]): Channel[] {
  const parts = segments.map((segment) => segment.channels());
  const namesOf = (channels: readonly Channel[]): string =>
    channels.map(({ name, sampleRate }) => `${name} ${sampleRate}`).join();
  for (const s of range(parts.length).slice(1)) {
    const [{ samples, sampleRate = 1, start = 0 } = { samples: { size: 0 } }] = parts[s - 1];
    const follows = (elapsed: number): boolean =>
      Math.abs(elapsed * sampleRate - samples.size) < 0.5;
    if (
      namesOf(parts[s]) !== namesOf(parts[0]) ||
      !(
        follows((parts[s][0]?.start ?? 0) - start) ||
        follows(segments[s].clock - segments[s - 1].clock)
      )
    ) {
      throw new ShmError(
        'AMBIGUOUS_FILE',
        `its ${segments.length} segments are not one continuous recording; name one, such as data{1}, with variable`,
      );
    }
  }
  return parts[0].map((channel, c) => ({
    ...channel,
    samples: ndarray(joinNumbers(parts.map((channels) => flatten(channels[c].samples)))),
  }));
}

/** LabVIEW measurement files. One segment is named `data`; several are `data{1}`, `data{2}`…. */
export function parseLvm(bytes: Uint8Array, reading: Reading): Contents {
  // LabVIEW writes the Windows code page.
  const text = readText(bytes, 'windows-1252');
  const delimiter = /^Separator,Comma/m.test(text.slice(0, 2000)) ? ',' : '\t';
  const [header, ...bodies] = text.split(/^(?=Channels[\t,]\d)/m);
  if (bodies.length === 0) throw malformed('it has an LVM header but no segment');
  const file = fieldsOf(header, delimiter);
  let line = countLines(header);
  const segments = bodies.map((body) => {
    const segment = readSegment(body, line, file, delimiter, reading);
    line += countLines(body) - 1;
    return segment;
  });
  const names = segments.map((_, s) => (segments.length > 1 ? `data{${s + 1}}` : 'data'));
  const channels = (variable?: string): Channel[] => {
    if (variable === undefined) return joinSegments(segments);
    if (names.includes(variable)) return segments[names.indexOf(variable)].channels();
    throw invalidArgument('variable', variable, `from ${names[0]} to ${names.at(-1)}`);
  };
  return { arrays: new Map(segments.map(({ data }, s) => [names[s], data])), channels };
}
