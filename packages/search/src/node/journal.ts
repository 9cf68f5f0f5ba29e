import { appendFileSync, existsSync } from 'node:fs';
import { ShmError } from '@shm/core';
import { parseFile, writeAtomically } from '@shm/io/node';
import type { Metrics } from '../executor.js';
import type { Journal } from '../run.js';

/** JSON Lines: a header, then a line for each finished trial. */
export async function openJournal(path: string, digest: string): Promise<Journal> {
  const header = JSON.stringify({ journal: 1, trial: digest });
  const text =
    (existsSync(path) && (await parseFile(path, (bytes) => new TextDecoder().decode(bytes)))) ||
    `${header}\n`;
  // What follows the last newline was cut short by a kill.
  const lines = text.split('\n').slice(0, -1);
  if (lines[0] !== header)
    throw new ShmError(
      'INVALID_ARGUMENT',
      `${path} is not a journal of this trial file as it now is; name another journal`,
    );
  const results = new Map<string, Metrics | null>();
  for (const [i, line] of lines.slice(1).entries()) {
    try {
      const { result, ...trial } = JSON.parse(line);
      results.set(JSON.stringify(trial), result);
    } catch (cause) {
      throw new ShmError('MALFORMED_FILE', `${path}: line ${i + 2} is not JSON; remove it`, {
        cause,
      });
    }
  }
  await writeAtomically(path, `${lines.join('\n')}\n`);
  return {
    get: (key) => results.get(key),
    set: (key, result) =>
      appendFileSync(path, `${JSON.stringify({ ...JSON.parse(key), result })}\n`),
  };
}
