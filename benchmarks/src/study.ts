import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, program } from 'commander';
import { printTable, writeJson } from './output.js';
import { cwru } from './studies/cwru.js';
import type { Study } from './studies/study.js';
import { bladeTestbed, plateTestbed } from './studies/testbed.js';

const STUDIES: Readonly<Record<string, Study>> = {
  cwru,
  'blade-testbed': bladeTestbed,
  'plate-testbed': plateTestbed,
};

program
  .name('npm run study --')
  .description('Runs one accuracy study. It resumes where it stopped.')
  .addArgument(new Argument('<name>').choices(Object.keys(STUDIES)))
  .option('--json <file>', 'also write the rows as JSON')
  .option('--full', 'run the whole grid', false)
  .parse();

const study = STUDIES[program.args[0]];
const { json, full } = program.opts();
const folder = join(process.env.SHM_DATA_DIR ?? '', study.data ?? '');
if (study.data && !(process.env.SHM_DATA_DIR && existsSync(folder))) {
  console.log(`Skipped: set SHM_DATA_DIR to a folder that holds ${study.data}/.`);
  await writeJson(json, []);
} else {
  const rows = await study.run({ full, folder });
  const percent = (fraction: number): string => (100 * fraction).toFixed(1);
  console.log(`${study.description}\n`);
  printTable(
    ['figure', 'method', 'mean %', 'std', 'seeds', 'goal'],
    rows.map(({ name, method, mean, std, seeds, goal, ceiling }) => {
      const mark =
        goal !== undefined
          ? `≥ ${percent(goal)}`
          : ceiling !== undefined
            ? `≤ ${percent(ceiling)}`
            : '';
      const missed = mean < (goal ?? 0) || mean > (ceiling ?? 1);
      return [
        name,
        method,
        percent(mean),
        percent(std),
        String(seeds),
        missed ? `${mark} missed` : mark,
      ];
    }),
  );
  await writeJson(json, rows);
}
