import { ShmError } from '@shm/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { explain } from './errors.js';

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

function whole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

const list = (text: string): string[] => text.split(',').map((item) => item.trim());

function withFileOptions(command: Command): Command {
  return command
    .option('--sample-rate <Hz>', 'for files that state none', positive)
    .option('--channels <list>', 'the channels to use, by name or by index from 0', list)
    .option('--variable <name>', 'the array to read from npz and MAT files (default: the largest)')
    .option('--axes <list>', 'what the axes of that array are, such as record,sample', list)
    .option('--delimiter <character>', 'the separator of text files, if it is ambiguous')
    .addOption(
      new Option('--decimal <mark>', 'their decimal mark, if it is ambiguous').choices(['.', ',']),
    )
    .option('--json', 'print the result as JSON');
}

const program = new Command('diagnose')
  .description(
    'Decide the damage state of a structure from sensor files, across a change of condition.',
  )
  .showHelpAfterError('(add --help for the options)');

// Each command loads its own code, so that --help answers at once.
withFileOptions(
  program
    .command('fit')
    .description(
      'fit a model on the recordings that a sheet lists; writes model.shm, report.html and result.json',
    )
    .argument('<sheet>', 'a CSV file with the columns file, label and condition')
    .option(
      '--source <condition>',
      'the labelled condition (default: the one with the most labelled files)',
    )
    .option('--target <condition>', 'the new condition (needed if the sheet has more than two)')
    .option('--healthy <label>', 'use target files with this label as known to be healthy')
    .addOption(
      new Option('--method <name>', 'how to adapt')
        .choices(['auto', 'spada', 'dann', 'nca', 'source-only'])
        .default('auto'),
    )
    .option(
      '--window <samples>',
      'cut recordings into windows of this length (default: from their length)',
      whole,
    )
    .option('--seed <number>', 'for splits and training', whole, 0)
    .option('--out <folder>', 'where to write', 'out')
    .addHelpText(
      'after',
      `
The sheet lists one recording a row, with paths relative to the sheet:

  file,label,condition
  summer/01.csv,healthy,summer
  summer/02.csv,crack,summer
  winter/01.csv,,winter

Labels in the new condition are optional. They score the model on held-out recordings, and reach
the fit only through --healthy.`,
    ),
).action(async (sheet, options) => (await import('./fit.js')).fit(sheet, options));

withFileOptions(
  program
    .command('predict')
    .description(
      'decide the state of new files, and say why if model.exemplars.shm is beside the model',
    )
    .argument('<files...>', 'recordings from the same sensors')
    .option('--model <file>', 'a model that fit wrote', 'out/model.shm'),
).action(async (files, options) => (await import('./predict.js')).predict(files, options));

program
  .command('demo')
  .description('run fit on a simulated wind turbine blade, from 20 °C to -15 °C')
  .option('--seed <number>', 'for the simulation and training', whole, 0)
  .option('--out <folder>', 'where to write', 'out')
  .option('--json', 'print the result as JSON')
  .action(async (options) => (await import('./demo.js')).demo(options));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ShmError)) throw error;
  const message = explain(error);
  console.error(`${process.stderr.isTTY ? '\r\x1b[K' : ''}error: ${message}`);
  if (process.argv.includes('--json'))
    console.log(JSON.stringify({ error: { code: error.code, message } }));
  process.exitCode = 1;
}
