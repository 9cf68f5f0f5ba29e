import { flatten, type NumericArray, range } from '@shm/core';
import ndarray from 'ndarray';

import type { Channel, Contents, Reading } from '../contents.js';
import { type Decimal, parseNumber, parseTimestamp, splitCells } from '../text/cells.js';
import { type Dialect, findDialect } from '../text/dialect.js';
import { readText } from '../text/lines.js';
import { readTable, type Table } from '../text/table.js';
import { rateOf, timeScale } from '../time-axis.js';

interface Column extends Channel {
  readonly index: number;
}

const UNIT =
  /^([[(].*[\])]|-|%|units?:?|[nuµμmckMG]?(s|sec|g|V|A|N|Pa|m|Hz|ε|strain|e|volts?)([/^²³\d-].*)?|(°|deg) ?[CF]?|[CK]|rad.*|rpm|counts?|seconds?|microstrain|bar|psi|lbf)$/i;
const COUNTER = /^(|#|n|no\.?|nr\.?|index|idx|row|sample([ _]?(no|nr|number|index))?|unnamed: 0)$/i;
const STATED_RATE =
  /^\W*(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|fs)\b[^\d]*?(\d[\d.,]*(?:e[-+]?\d+)?)\s*(\w*)/i;

/** The name and unit of each column, from the last one or two rows above the numbers. */
function headings({ preamble, kinds }: Dialect): Pick<Channel, 'name' | 'unit'>[] {
  const measured = range(kinds.length).filter((c) => kinds[c] === 'number');
  const spans = (row: readonly string[] | undefined): row is string[] =>
    row !== undefined && !STATED_RATE.test(row.join(' ')) && measured.every((c) => c < row.length);
  const [above, last] = [preamble.at(-2), preamble.at(-1)];
  if (!spans(last)) return kinds.map(() => ({}));
  const unitLike = measured.filter((c) => last[c] === '' || UNIT.test(last[c])).length;
  const hasUnits =
    spans(above) && measured.slice(1).every((c) => above[c]) && unitLike >= measured.length / 2;
  return kinds.map((_, c) => {
    const heading = ((hasUnits ? above : last)[c] ?? '')
      .replace(/^#\s*(?=\S)/, '')
      .replace(/^'(?=[-=+@])/, '');
    const [, name, bracketed] = /^(.{1,200}?)\s?[[(]([^[\]]*)[\])]$/.exec(heading) ?? [
      heading,
      heading,
    ];
    const unit = hasUnits ? last[c]?.replace(/^[[(](.*)[\])]$/, '$1') : bracketed;
    return { name, unit: unit && unit !== '-' ? unit : undefined };
  });
}

function statedRate(preamble: readonly string[][], decimal: Decimal): number | undefined {
  for (const row of preamble) {
    const match = STATED_RATE.exec(row.join(' ').slice(0, 200));
    const value = match && (parseNumber(match[1], decimal) ?? parseNumber(match[1], '.'));
    if (value)
      return value * (/k(hz|s)/i.test(match[0]) ? 1e3 : /M(Hz|S)/.test(match[0]) ? 1e6 : 1);
  }
  return undefined;
}

function rises(values: Float64Array, step?: number): boolean {
  return values.every(
    (value, i) =>
      i === 0 || (step === undefined ? value > values[i - 1] : value === values[i - 1] + step),
  );
}

/** Clock times start again at midnight. */
function unwrapDays(times: Float64Array): void {
  for (let i = 1; i < times.length; i++)
    times[i] += 86400 * Math.max(0, Math.round((times[i - 1] - times[i]) / 86400));
}

function channelsOf(table: Table, dialect: Dialect, all: readonly Column[]): Channel[] {
  const { kinds, firstRow, delimiter } = dialect;
  const [first] = all;
  const isCounter =
    all.length > 1 &&
    table.rows > 2 &&
    COUNTER.test(first.name ?? '') &&
    rises(flatten(first.samples), 1);
  const columns = isCounter ? all.slice(1) : all;
  const isTimestamp = ({ index }: Column): boolean => kinds[index] === 'timestamp';
  const named = ({ name, unit, samples }: Column): boolean =>
    // A bare capital T is as often a temperature.
    timeScale(name ?? '', unit) !== undefined && (name !== 'T' || rises(flatten(samples)));
  const unnamedClock =
    !isCounter && !first.name && all.length > 1 && table.rows >= 8 && rises(flatten(first.samples));
  const clocks = unnamedClock
    ? [first]
    : columns.filter((column) => isTimestamp(column) || named(column));
  const clock = clocks.find((column) => !isTimestamp(column)) ?? clocks[0];
  const signals = columns.filter((column) => !clocks.includes(column));
  if (!clock)
    return signals.map((signal) => ({
      ...signal,
      sampleRate: statedRate(dialect.preamble, dialect.decimal),
    }));

  const times = flatten(clock.samples);
  const scale = isTimestamp(clock) ? 1 : (timeScale(clock.name ?? '', clock.unit) ?? 1);
  if (
    isTimestamp(clock) &&
    !parseTimestamp(splitCells(firstRow.text, delimiter)[clock.index])?.dated
  )
    unwrapDays(times);
  const sampleRate = rateOf(
    times,
    scale,
    (row) => `line ${table.lines[row]} (data row ${row + 1})`,
  );
  return signals.map((signal) => ({ ...signal, sampleRate, start: times[0] * scale }));
}

/** Delimited text as loggers and spreadsheets save it. */
export function parseCsv(bytes: Uint8Array, reading: Reading): Contents {
  const text = readText(bytes);
  const dialect = findDialect(text, reading);
  const table = readTable(text, dialect, reading.budget);
  const { kinds } = dialect;
  const whole = ndarray(table.values, [table.rows, kinds.length]);
  const columns = headings(dialect)
    .map((heading, index): Column => ({ ...heading, index, samples: whole.pick(null, index) }))
    // A named column with no values is a dead sensor, and keeps its place.
    .filter(({ index, name = '', samples }) =>
      kinds[index] === 'empty'
        ? /^(?!comment|note|remark)./i.test(name) || flatten(samples).some(Number.isFinite)
        : kinds[index] !== 'text',
    );
  let data: NumericArray = whole;
  if (columns.length < kinds.length) {
    const kept = ndarray(new Float64Array(table.rows * columns.length), [
      columns.length,
      table.rows,
    ]);
    for (const [i, { samples }] of columns.entries())
      kept.data.set(flatten(samples), i * table.rows);
    data = kept.transpose(1, 0);
  }
  return { arrays: new Map([['data', data]]), channels: () => channelsOf(table, dialect, columns) };
}
