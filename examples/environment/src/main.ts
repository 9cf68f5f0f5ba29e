import { join } from 'node:path';
import { ShmError } from '@shm/core';
import { renderReport } from '@shm/interpret';
import { writeAtomically } from '@shm/io/node';
import { program } from 'commander';
import { vibration } from './vibration.js';
import { waves } from './waves.js';

const { seed, out } = program
  .name('environment')
  .description('Report what temperature alone does to the simulated blade and plate.')
  .option('--seed <number>', 'for the simulation', Number, 0)
  .option('--out <folder>', 'where to write report.html', 'out/environment')
  .parse()
  .opts<{ seed: number; out: string }>();

try {
  const parts = [vibration(seed), waves(seed)];
  const verdict = parts.map(({ finding }) => finding).join(' ');
  const path = join(out, 'report.html');
  await writeAtomically(
    path,
    renderReport({
      title: 'The effects of temperature',
      verdict,
      facts: { Data: 'simulated, healthy throughout', Seed: String(seed) },
      sections: parts.map(({ section }) => section),
    }),
  );
  console.log(`${verdict}\nWrote ${path}`);
} catch (error) {
  if (!(error instanceof ShmError)) throw error;
  program.error(`error: ${error.message}`);
}
