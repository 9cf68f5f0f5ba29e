import { join } from 'node:path';
import { type Progress, ShmError } from '@shm/core';
import { fitConvCvae, fitResidualGenerator } from '@shm/generative';
import { saveGenerator } from '@shm/generative/node';
import { renderReport } from '@shm/interpret';
import { encodeNpz } from '@shm/io';
import { writeAtomically } from '@shm/io/node';
import { saveMonitor } from '@shm/monitor/node';
import { program } from 'commander';
import { gather, HEALTHY, readCampaign, simulatedCampaign } from './data.js';
import { fitOnSynthetic, onTrueDamage } from './detection.js';
import { acrossTemperatures, atBaseline, type Generators } from './fidelity.js';

const { seed, out, epochs, baseline } = program
  .name('augment')
  .description(
    'Make damaged guided-wave records at every healthy temperature, check them, and train a monitor on them.',
  )
  .argument(
    '[folder]',
    "MAT files in CONCEPT's layout: healthy_30C.mat and so on, and one for each damaged state (default: the simulated plate)",
  )
  .option('--baseline <°C>', 'the temperature of the damaged files', Number, 30)
  .option(
    '--epochs <number>',
    'of the Conv-CVAE, about 2 s each; 0 uses only the generator that needs no training',
    Number,
    150,
  )
  .option('--seed <number>', 'for the simulation and training', Number, 0)
  .option('--out <folder>', 'where to write', 'out/augment')
  .parse()
  .opts<{ seed: number; out: string; epochs: number; baseline: number }>();

function onProgress({ stage, done, total }: Progress): void {
  if (process.stderr.isTTY)
    process.stderr.write(
      `\r\x1b[K${done < total ? `${stage} ${Math.floor((100 * done) / total)}%` : ''}`,
    );
}

try {
  const campaign = program.args[0]
    ? await readCampaign(program.args[0], baseline)
    : simulatedCampaign(seed);
  const healthy = campaign.conditions.filter(({ state }) => state === HEALTHY);
  const damaged = campaign.conditions.filter(({ state }) => state !== HEALTHY);
  if (damaged.length === 0)
    throw new ShmError('NOT_ENOUGH_DATA', `${program.args[0]} has no damaged file`);
  const data = {
    healthy: { records: gather(campaign, healthy, 0).records, label: HEALTHY },
    damaged: gather(campaign, damaged, 0),
    seed,
    onProgress,
  };
  const plain = ['no training', await fitResidualGenerator(data)] as const;
  const network = epochs === 0 ? undefined : await fitConvCvae({ ...data, epochs });
  const generators: Generators = network
    ? [['Conv-CVAE', network], ['as published', network.withRecipe('published')], plain]
    : [plain];
  const [[, generator]] = generators;
  await saveGenerator(generator, join(out, 'generator.shm'));

  const temperatures = [...new Set(healthy.map(({ temperature }) => temperature))];
  for (const temperature of temperatures) {
    const { records, labels } = generator.generate({ temperature, seed });
    const state = labels.map((label) => generator.classes.indexOf(label));
    await writeAtomically(
      join(out, `synthetic_${temperature}C.npz`),
      encodeNpz({ data: records.data, state, fs: records.sampleRate }),
    );
  }
  const monitor = await fitOnSynthetic(generator, temperatures, seed);
  await saveMonitor(monitor, join(out, 'model.shm'));

  const [fidelity, detection] = [
    atBaseline(campaign, generators, seed),
    onTrueDamage(campaign, monitor, temperatures),
  ];
  const verdict = [
    fidelity.finding,
    detection?.finding ??
      'No damage was measured at other temperatures, so it cannot be checked there.',
  ].join(' ');
  await writeAtomically(
    join(out, 'report.html'),
    renderReport({
      title: 'Synthetic damage across temperatures',
      verdict,
      facts: {
        Data: campaign.origin,
        'States, from 0': generator.classes.join(', '),
        Range: `${generator.range.join(' to ')} °C`,
        Seed: String(seed),
      },
      sections: [
        fidelity.section,
        acrossTemperatures(campaign, generators),
        ...(detection ? [detection.section] : []),
      ],
    }),
  );
  console.log(
    `${verdict}\nWrote report.html, generator.shm, model.shm and the synthetic records to ${out}`,
  );
} catch (error) {
  if (!(error instanceof ShmError)) throw error;
  program.error(`error: ${error.message}`);
}
