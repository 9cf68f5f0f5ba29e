import { describeValue } from '@shm/core';
import { malformed } from '../bytes.js';
import { type Decimal, parseNumber } from '../text/cells.js';
import { stampKind } from './times.js';

/** The columns of a log that tell the time, and how to spell a row's for `parseTimes`. */
export interface Clock {
  readonly columns: readonly number[];
  spell(cells: readonly string[]): string;
}

export const TIME_HEADING = /date|time|datum|zeit|fecha|hora|heure|epoch|unix/i;
const TIME_OF_DAY = /^\d\d?:\d\d/;
const PARTS = [
  /^(year|yyyy|yr)$/i,
  /^(month|mo)$/i,
  /^(day|dd|dy)$/i,
  /^(hour|hh|hr)$/i,
  /^minute$/i,
  /^second$/i,
];
/** Days from a spreadsheet's day 0 to 1970. */
const SPREADSHEET_EPOCH = 25_569;

/** Unix seconds or milliseconds, or a spreadsheet's days, which are on the local clock. Their sizes tell them apart. */
function spellCount(count: number): string | undefined {
  const spell = (milliseconds: number): string => new Date(Math.round(milliseconds)).toISOString();
  if (count > 3e4 && count < 8e4)
    return spell(1000 * Math.round((count - SPREADSHEET_EPOCH) * 86_400)).slice(0, -1);
  if (count > 3e8 && count < 5e9) return spell(1000 * count);
  return count > 3e11 && count < 5e12 ? spell(count) : undefined;
}

/** Finds the clock from the headings and the first row. */
export function findClock(
  names: readonly string[],
  first: readonly string[],
  decimal: Decimal,
): Clock {
  const dated = first.findIndex(
    (cell, c) => stampKind(cell) && (!/^\d+$/.test(cell) || TIME_HEADING.test(names[c] ?? '')),
  );
  if (dated >= 0) {
    const timed =
      stampKind(first[dated]) === 'date'
        ? first.findIndex(
            (cell, c) =>
              c !== dated &&
              (TIME_OF_DAY.test(cell) ||
                (/^(time|hhmm)/i.test(names[c] ?? '') && /^\d+$/.test(cell))),
          )
        : -1;
    if (timed < 0) return { columns: [dated], spell: (cells) => cells[dated] ?? '' };
    return {
      columns: [dated, timed],
      spell: (cells) => `${cells[dated]} ${cells[timed]?.padStart(4, '0')}`,
    };
  }
  const parts = PARTS.map((pattern) => names.findIndex((name) => pattern.test(name)));
  if (!parts.slice(0, 3).includes(-1)) {
    const spell = (cells: readonly string[]): string => {
      const [year, month, day, ...time] = parts.map((c) => (cells[c] ?? '').padStart(2, '0'));
      return `${year}-${month}-${day} ${time.join(':')}`;
    };
    return { columns: parts, spell };
  }
  const countOf = (cell: string = ''): string | undefined =>
    spellCount(parseNumber(cell, decimal) ?? Number.NaN);
  // Under another heading, or as elapsed time, a number of a spreadsheet's size need not be a date.
  const counted = first.findIndex(
    (cell, c) => TIME_HEADING.test(names[c] ?? '') && countOf(cell) && !/elapsed/i.test(names[c]),
  );
  if (counted >= 0)
    return {
      columns: [counted],
      spell: (cells) => countOf(cells[counted]) ?? cells[counted] ?? '',
    };
  throw malformed(
    `it needs a column of dates and times; its first row is ${describeValue(first.join(', '))}`,
  );
}
