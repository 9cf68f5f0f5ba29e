import { checkChoice, describeValue, ShmError } from '@shm/core';
import { DateTime } from 'luxon';
import { malformed } from '../bytes.js';

/** The order of day, month and year in a date written in numbers. */
export type DateOrder = 'dmy' | 'mdy' | 'ymd';

const CLEAR = [
  'yyyy M d',
  'yyyyMMdd',
  'd MMM yyyy',
  'd MMMM yyyy',
  'MMM d yyyy',
  'MMMM d yyyy',
  'yyyy MMM d',
  'd MMM yy',
  'MMM d yy',
];
const BY_ORDER: Readonly<Record<DateOrder, readonly string[]>> = {
  dmy: ['d M yyyy', 'd M yy'],
  mdy: ['M d yyyy', 'M d yy'],
  ymd: ['yy M d'],
};

const parsers = new Map<string, ReturnType<typeof DateTime.buildFormatParser>>();

function midnightOf(date: string, formats: readonly string[]): DateTime | undefined {
  const words = date
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)\p{L}*/iu, '')
    .replace(/(?<=\d)(st|nd|rd|th)\b|(?<=\bsep)t\b/gi, '')
    .split(/[-/.,_\s]+/)
    .filter(Boolean)
    .join(' ');
  for (const format of formats) {
    // Luxon would read 2024 as a short year, and 24 as a long one in some places.
    if (format.includes('yyyy') !== /\d{4}/.test(words)) continue;
    if (!parsers.has(format))
      parsers.set(format, DateTime.buildFormatParser(format, { locale: 'en-US' }));
    const parsed = DateTime.fromFormatParser(words, parsers.get(format) as never, {
      zone: 'utc',
      locale: 'en-US',
    });
    if (parsed.isValid) return parsed;
  }
  return undefined;
}

/** Whether `date` can be read in some order. */
export function isDate(date: string): boolean {
  return midnightOf(date, [...CLEAR, ...Object.values(BY_ORDER).flat()]) !== undefined;
}

/** The midnight of each date, in seconds since 1970 on its own clock, in the one order of day and month that fits them all. */
export function readDates(
  dates: readonly string[],
  order: DateOrder | undefined,
  place: (index: number) => string,
): number[] {
  const distinct = [...new Set(dates)];
  const orders: DateOrder[] = order
    ? [checkChoice('dateOrder', order, ['dmy', 'mdy', 'ymd'])]
    : ['dmy', 'mdy', ...(/^\d\d-\d\d-\d\d$/.test(dates[0]) ? (['ymd'] as const) : [])];
  const clear = distinct.map((date) => midnightOf(date, CLEAR));
  const readings = orders.map((name) =>
    distinct.map((date, i) => clear[i] ?? midnightOf(date, BY_ORDER[name])),
  );
  const quote = (i: number): string =>
    `${place(dates.indexOf(distinct[i]))}: ${describeValue(distinct[i])}`;
  const [reading, other] = readings.filter((days) => days.every(Boolean)) as DateTime[][];
  if (!reading) {
    const furthest = Math.max(...readings.map((days) => days.indexOf(undefined)));
    throw malformed(
      `${quote(furthest)} is not a date${order ? ` in the order ${order}` : ' in the order of the others'}`,
    );
  }
  const unclear = other ? reading.findIndex((day, i) => !day.equals(other[i])) : -1;
  if (unclear >= 0) {
    const [first, second] = [reading, other].map((days) => days[unclear].toFormat('d MMMM yyyy'));
    throw new ShmError(
      'AMBIGUOUS_FILE',
      `${quote(unclear)} has an ambiguous day and month: it could be ${first} or ${second}; set dateOrder to "dmy", "mdy" or "ymd"`,
    );
  }
  const seconds = new Map(distinct.map((date, i) => [date, reading[i].toSeconds()]));
  return dates.map((date) => seconds.get(date) as number);
}
