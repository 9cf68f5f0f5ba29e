import type { Progress } from '@shm/core';

const WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';
let shown = '';

/** Draws a bar on a terminal, and elsewhere names each stage once. It writes to standard error. */
export function showProgress({ stage, done, total }: Progress): void {
  const fraction = done / total;
  const bar = '█'.repeat(Math.round(WIDTH * fraction)).padEnd(WIDTH, '░');
  const line = process.stderr.isTTY
    ? `${CLEAR_LINE}${done < total ? `${stage.padEnd(18)} ${bar} ${Math.floor(100 * fraction)}%` : ''}`
    : `${stage}…\n`;
  if (line !== shown) process.stderr.write(line);
  shown = line;
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}
