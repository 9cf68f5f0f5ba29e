import { resolve } from 'node:path';
import { ShmError } from '@shm/core';
import { InvalidArgumentError, Option, program } from 'commander';
import type { Settings } from './settings.js';

const atLeast =
  (least: number) =>
  (text: string): number => {
    if (text.trim() && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(
      least > -Infinity ? `It must be a number of at least ${least}.` : 'It must be a number.',
    );
  };
const names = (text: string): string[] => text.split(/\s*,\s*/);

program
  .name('long-term')
  .description(
    'Watch a folder that a logger keeps filling, and keep decisions.jsonl and report.html current. With no folder, it runs on the simulated blade.',
  )
  .argument(
    '[folder]',
    'one record a file, timed by its name, or else its contents, or else when it was written',
  )
  .option(
    '--out <folder>',
    'for the results, and the state that a restart goes on from',
    'out/long-term',
  )
  .option('--healthy-until <date>', 'first run: files from before this are known to be healthy')
  .option('--repaired <dates...>', 'learn a new healthy level after each of these')
  .option('--conditions <file>', 'a CSV log of temperature or other conditions')
  .option('--columns <list>', 'the columns of that log to use (default: all)', names)
  .option('--clock-offset <seconds>', "how far that log's clock is ahead", atLeast(-Infinity))
  .option('--time-zone <zone>', 'of times that state none, such as Europe/Berlin or UTC+1')
  .addOption(
    new Option('--date-order <order>', 'if day and month are ambiguous').choices([
      'dmy',
      'mdy',
      'ymd',
    ]),
  )
  .addOption(
    new Option('--features <kind>', 'first run (default: scattering)').choices([
      'modal',
      'autoregressive',
      'stretch',
    ]),
  )
  .option(
    '--false-alarms <count>',
    'first run: the most in a healthy year (default: 0.5)',
    atLeast(1e-4),
  )
  .option('--sample-rate <Hz>', 'if the files state none', atLeast(0))
  .option('--channels <list>', 'the channels to read, by name or index', (text) =>
    names(text).map((name) => (/^\d+$/.test(name) ? Number(name) : name)),
  )
  .option('--variable <name>', 'the array to read from npz, MAT and HDF5 files')
  .addOption(
    new Option('--decimal <mark>', 'of text files, if it is ambiguous').choices(['.', ',']),
  )
  .option('--settle <seconds>', 'a file untouched for this long is finished', atLeast(0), 60)
  .option('--poll <seconds>', 'between looks at the folder', atLeast(0.01), 30)
  .option('--once', 'take what is there, and stop')
  .option('--days <count>', 'simulation: healthy days to train on', atLeast(0), 365)
  .option('--seed <number>', 'simulation: its seed', atLeast(0), 0)
  .parse();

const [folder] = program.args;
const { days, seed, ...options } = program.opts<Settings & { days: number; seed: number }>();
try {
  if (folder && resolve(folder) === resolve(options.out))
    program.error('error: --out must not be the watched folder');
  // Loaded here, so that --help answers at once.
  const [{ serve }, { simulateLogger }] = await Promise.all([
    import('./service.js'),
    import('./logger.js'),
  ]);
  // A simulation keeps its own folder, so that it never goes on from a real structure's state.
  const out = folder ? options.out : resolve(options.out, `simulated-${days}-${seed}`);
  await serve({
    ...options,
    folder,
    out,
    ...(folder ? {} : await simulateLogger(out, days, seed)),
  });
} catch (error) {
  if (!(error instanceof ShmError)) throw error;
  const asFlag = (name: string): string =>
    `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  program.error(
    `error: ${error.message.replace(/\b(timeZone|dateOrder|sampleRate)\b|(?<=(set|give) )(decimal|variable|channels)\b/g, asFlag)}`,
  );
}
