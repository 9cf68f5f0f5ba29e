import Papa from 'papaparse';

export type Decimal = '.' | ',';

/** The delimiter that stands for any run of spaces. */
export const SPACES = ' ';

/** The trimmed cells of one row. */
export function splitCells(line: string, delimiter: string): string[] {
  if (delimiter === SPACES)
    return (line.match(/"[^"]*"|\S+/g) ?? []).map((cell) => cell.replace(/^"|"$/g, ''));
  const cells = line.includes('"')
    ? Papa.parse<string[]>(line, { delimiter, newline: '\r\n' }).data[0]
    : line.split(delimiter);
  return cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
}

const GAP = /^(|-|[-+]?nan|#?n\/?a|null|none)$/i;
const INFINITE = /^([-+]?)inf(inity)?$/i;
const PLAIN = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED: Readonly<Record<Decimal, RegExp>> = {
  '.': /^[-+]?[1-9]\d{0,2}([,\s'’]\d{3})+(\.\d*)?$/,
  ',': /^[-+]?[1-9]\d{0,2}([.\s'’]\d{3})+(,\d*)?$/,
};

/** Whether a cell says that its value is missing. */
export function isGap(cell: string): boolean {
  return GAP.test(cell);
}

/** A cell's number, NaN for a gap, or undefined for anything else. */
export function parseNumber(cell: string, decimal: Decimal): number | undefined {
  if (decimal === '.' && PLAIN.test(cell)) return Number(cell);
  let text = cell.replace('−', '-').replace(/^'/, '');
  if (GROUPED[decimal].test(text))
    text = text.replace(decimal === '.' ? /[,\s'’]/g : /[.\s'’]/g, '');
  if (decimal === ',') text = text.includes('.') ? 'x' : text.replace(',', '.');
  text = text.replace(/(?<=\d)d(?=[-+]?\d)/i, 'e');
  if (PLAIN.test(text)) return Number(text);
  const infinite = INFINITE.exec(text);
  if (infinite) return infinite[1] === '-' ? -Infinity : Infinity;
  return isGap(cell) ? Number.NaN : undefined;
}

const TIMESTAMP =
  /^(?:(.{6,30}?)[T, ]+)?(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?([ap]m)?\s?(?:Z|UTC|([-+])(\d\d):?(\d\d))?$/i;
const ISO_DATE = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;

/** A time of day, with its date where that is written year first. */
export interface Timestamp {
  /** Since 1970 if `dated` (taking a time with no zone as UTC), else since midnight. */
  readonly seconds: number;
  readonly dated: boolean;
}

export function parseTimestamp(cell: string): Timestamp | undefined {
  const match = TIMESTAMP.exec(cell);
  if (!match) return undefined;
  const [, date = '', hour, minute, second = '0', half, sign, zoneHours, zoneMinutes] = match;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const zone = sign
    ? Number(`${sign}1`) * (3600 * Number(zoneHours) + 60 * Number(zoneMinutes))
    : 0;
  const day = ISO_DATE.exec(date);
  const midnight = day ? Date.UTC(Number(day[1]), Number(day[2]) - 1, Number(day[3])) / 1000 : 0;
  return {
    seconds:
      midnight - zone + 3600 * hours + 60 * Number(minute) + Number(second.replace(',', '.')),
    dated: day !== null,
  };
}
