import { describeValue, range, ShmError } from '@shm/core';
import { malformed } from '../bytes.js';
import { type DateOrder, isDate, readDates } from './dates.js';
import { instantsIn } from './zones.js';

/** What written times may leave unsaid. */
export interface ClockOptions {
  /** For times with no offset of their own: a zone such as `'Europe/Berlin'`, or `'UTC+1'` for a clock that ignores summer time. */
  readonly timeZone?: string;
  /** Needed only if no date settles it, as 13/01/2024 does. */
  readonly dateOrder?: DateOrder;
}

const DATE = String.raw`(?<date>\d{8}|(?:\p{L}{3,9}[.,]* )?[\p{L}\d]{1,9}[-/._ ]{1,2}[\p{L}\d]{1,9}[-/.,_ ]{1,2}\d{1,4})`;
const TIME = String.raw`(?<hour>\d\d?)(?<mark>[-:._h]?)(?<minute>\d\d)(?:(?:\k<mark>|m)(?<second>\d\d(?:[.,]\d+)?)s?)? ?(?:(?<half>[ap])\.?m\.?)?`;
const ZONE = String.raw`(?<name>\p{L}{1,5})?(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?)?(?:\[.*\])?`;
const STAMP = new RegExp(`^'?${DATE}(?:(?:[-T_,. ]{1,3}| at )${TIME} ?${ZONE})?$`, 'iu');

type Stamp = Partial<Record<string, string>>;

function stampOf(text: string): Stamp | undefined {
  return STAMP.exec(
    text
      .trim()
      .replace(/\s+/g, ' ')
      .replace(/^(\d{8})(?=\d{4})/, '$1T'),
  )?.groups;
}

/** Whether `text` is a date alone, a date with a time, or neither. */
export function stampKind(text: string): 'date' | 'instant' | undefined {
  const stamp = stampOf(text);
  if (!stamp?.date || !isDate(stamp.date)) return undefined;
  return stamp.hour ? 'instant' : 'date';
}

/** NaN for a time that no day has. 24:00 is the day's end. */
function secondsOfDay({ hour = '0', minute = '0', second = '0', half }: Stamp): number {
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  const [minutes, seconds] = [Number(minute), Number(second.replace(',', '.'))];
  const total = 3600 * hours + 60 * minutes + seconds;
  return minutes < 60 && seconds < 61 && total <= 86_400 ? total : Number.NaN;
}

function statedOffset({ name = '', sign, hours, minutes = '0' }: Stamp): number | undefined {
  if (sign) return Number(`${sign}1`) * (3600 * Number(hours) + 60 * Number(minutes));
  // Other abbreviations, such as IST, name several zones.
  return /^(Z|UTC?|GMT)$/i.test(name) ? 0 : undefined;
}

/**
 * Reads dates and times, as people and loggers spell them, into seconds since 1970. In the hour
 * that autumn repeats, their order tells the two passes apart. A date alone is its midnight.
 * @param place Names entry `index` in a message.
 * @throws `AMBIGUOUS_FILE` if day and month cannot be told apart, or a time has no zone;
 * `MALFORMED_FILE` for text that is no time, or one that the zone skips.
 * @example
 * const times = parseTimes(['27.10.2024 02:30', '27.10.2024 02:30'], { timeZone: 'Europe/Berlin' });
 * times[1] - times[0]; // 3600
 */
export function parseTimes(
  texts: readonly string[],
  options: ClockOptions = {},
  place: (index: number) => string = (index) => `entry ${index}`,
): number[] {
  const quote = (i: number): string => `${place(i)}: ${describeValue(texts[i])}`;
  const stamps = texts.map((text, i) => {
    const stamp = stampOf(String(text));
    if (stamp && !Number.isNaN(secondsOfDay(stamp))) return stamp;
    throw malformed(`${quote(i)} is not a date and time, such as 2024-03-31 14:30`);
  });
  const walls = readDates(
    stamps.map(({ date = '' }) => date),
    options.dateOrder,
    place,
  ).map((midnight, i) => midnight + secondsOfDay(stamps[i]));
  const instantsOf = options.timeZone === undefined ? undefined : instantsIn(options.timeZone);
  const oldestFirst =
    walls[0] > walls[walls.length - 1] ? range(walls.length).reverse() : range(walls.length);
  const times = new Array<number>(walls.length);
  let previous = -Infinity;
  for (const i of oldestFirst) {
    const offset = statedOffset(stamps[i]);
    const instants = offset === undefined ? instantsOf?.(walls[i]) : [walls[i] - offset];
    if (!instants)
      throw new ShmError(
        'AMBIGUOUS_FILE',
        `${quote(i)} has no UTC offset; set timeZone, such as "Europe/Berlin" or "UTC"`,
      );
    if (instants.length === 0)
      throw malformed(
        `${quote(i)} falls in the hour that ${options.timeZone} skips; if the clock ignores summer time, set timeZone to its fixed offset, such as "UTC+1"`,
      );
    previous = times[i] =
      instants.find((instant) => instant > previous) ?? instants[instants.length - 1];
  }
  return times;
}
