import { ShmError } from '@shm/core';
import { Command } from 'commander';

const program = new Command('digital-twin')
  .description(
    'Train a damage detector for each sensor from a finite-element model and a few measurements, and run it live.',
  )
  .showHelpAfterError('(add --help for the options)');

const withOutput = (command: Command): Command =>
  command
    .option('--seed <number>', 'for splits and training', Number, 0)
    .option('--out <folder>', 'where to write detectors.shm and report.html', 'out/digital-twin');
const RATE = ['--sample-rate <Hz>', 'for files that state none'] as const;

withOutput(
  program
    .command('demo', { isDefault: true })
    .description('train on the simulated tower, and play a timeline of damage at two joints'),
).action(async (options) => (await import('./demo.js')).demo(options));

withOutput(
  program
    .command('fit')
    .description('train on the files that a sheet lists')
    .argument('<sheet>', 'a CSV file with the columns file, origin and damage'),
)
  .option(
    '--window <seconds>',
    'the duration of one decision (default: the shortest file, or 300 samples at the lowest rate)',
    Number,
  )
  .option(...RATE, Number)
  .addHelpText(
    'after',
    `
The sheet lists one recording a row, with paths relative to the sheet. Damage names
the channels nearest to it, joined by +.
  file,origin,damage
  model/intact.csv,simulated,healthy
  model/loose-2.csv,simulated,P2
  site/monday.csv,measured,healthy
Every channel needs damage in at least one file, and each origin a healthy file.`,
  )
  .action(async (sheet, options) => (await import('./fit.js')).fit(sheet, options));

program
  .command('play')
  .description('stream a recording through saved detectors, and print each alarm and sensor fault')
  .argument('<file>', 'a recording from the same sensors')
  .option('--model <file>', 'detectors that demo or fit wrote', 'out/digital-twin/detectors.shm')
  .option(...RATE, Number)
  .action(async (file, options) => (await import('./play.js')).play(file, options));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ShmError)) throw error;
  console.error(`error: ${error.message.replace('give sampleRate', 'give --sample-rate')}`);
  process.exitCode = 1;
}
