/** WebAssembly bytes, nested so that joining pieces copies nothing. */
export type Code = number | readonly Code[];

/** Unsigned LEB128. */
export function unsigned(value: number): number[] {
  const rest = value >>> 7;
  return rest === 0 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(rest)];
}

/** Signed LEB128 of a 32-bit integer. */
export function signed(value: number): number[] {
  const [low, rest] = [value & 0x7f, value >> 7];
  return rest === (low & 0x40 ? -1 : 0) ? [low] : [low | 0x80, ...signed(rest)];
}

export function toBytes(code: Code, bytes: number[] = []): number[] {
  if (typeof code === 'number') return toBytes([code], bytes);
  for (let i = 0; i < code.length; i++) {
    const part = code[i];
    if (typeof part === 'number') bytes.push(part);
    else toBytes(part, bytes);
  }
  return bytes;
}

/** A counted list. */
export function list(items: readonly Code[]): Code {
  return [unsigned(items.length), items];
}

/** Code behind its length in bytes. */
export function sized(code: Code): Code {
  return list(toBytes(code));
}

export function name(text: string): Code {
  return list([...new TextEncoder().encode(text)]);
}
