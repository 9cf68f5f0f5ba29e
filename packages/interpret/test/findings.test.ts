import { dann, fitAdapter, spada } from '@shm/adapt';
import { accuracy } from '@shm/core';
import { scatteringFeatures } from '@shm/monitor';
import { simulatePlate } from '@shm/sim';
import { expect, test } from 'vitest';
import { clusters } from '../../adapt/test/clusters.js';
import { renderReport, reviewTraining, trainingPlots } from '../src/index.js';

const four = (options) => clusters({ classes: [0, 1, 2, 3], seed: 1, ...options });
const short = { epochs: 100 };

async function run(adapter, source, target) {
  const { trace, classes, predict } = await fitAdapter(adapter, {
    source,
    target: { features: target.features },
  });
  const findings = reviewTraining(trace, classes);
  return {
    trace,
    classes,
    findings,
    accuracy: accuracy(target.labels, predict(target.features)),
    found: Object.fromEntries(findings.map((finding) => [finding.kind, finding])),
  };
}

function plate(options) {
  const { records, labels } = simulatePlate({ recordings: 15, ...options });
  const extractor = scatteringFeatures({
    J: 6,
    Q: 2,
    order: 1,
    standardise: false,
    log: false,
    timeMean: false,
  });
  return { features: extractor.extract(records), labels };
}

test.each([
  ['SPADA', spada(short), { shift: 0.3 }],
  ['DANN', dann(short), { shift: 0.3 }],
  ['SPADA on a weaker signal', spada(short), { gain: 0.5 }],
])('a good run of %s has no finding', async (_, adapter, change) => {
  const { findings, accuracy } = await run(adapter, four({ seed: 0 }), four(change));
  expect(accuracy).toBeGreaterThan(0.95);
  expect(findings).toEqual([]);
});

test('nor has one of 300 epochs on the plate, whose report is under 3 MB', async () => {
  const { trace, classes, findings, accuracy } = await run(spada(), plate({}), plate({ seed: 1 }));
  expect(accuracy).toBeGreaterThan(0.9);
  expect(findings).toEqual([]);
  const plots = Object.values(trainingPlots(trace, classes));
  expect([trace.epochs.length, plots.length]).toEqual([300, 10]);
  expect(
    Buffer.byteLength(renderReport({ title: '', verdict: '', sections: [{ heading: '', plots }] })),
  ).toBeLessThan(3e6);
  for (const { svg } of plots) expect(svg).not.toMatch(/NaN|undefined/);
});

test.each([100, 300])(
  'two labels on one state are found merging after %i epochs',
  async (epochs) => {
    const twins = (seed) => ({ ...four({ seed, classes: [0, 1, 2, 2] }), labels: four().labels });
    const { findings } = await run(spada({ epochs }), twins(0), twins(1));
    expect(findings).toMatchObject([{ kind: 'classes-merging', classes: [2, 3] }]);
  },
);

test('a shift that lands one class on another is found absorbing', async () => {
  const { found } = await run(
    spada({ ...short, adversarialWeight: 0 }),
    four({ seed: 0 }),
    four({ shift: 1.2 }),
  );
  expect(found['prototype-absorbing']).toMatchObject({
    classes: [1, 0],
    evidence: { share: expect.closeTo(0.5, 1) },
  });
  expect(found['target-lacks-classes']).toBeUndefined();
});

test('a shift that nothing aligns leaves a gap open', async () => {
  const { found } = await run(
    dann({ ...short, adversarialWeight: 0 }),
    four({ seed: 0 }),
    four({ shift: 1.2 }),
  );
  expect(found['gap-open'].evidence.gap).toBeGreaterThan(0.5);
});

test.each([[[0]], [[0, 1, 2]]])(
  'a target of the classes %j is found lacking, though training fills every class',
  async (classes) => {
    const { found, trace } = await run(spada(short), four({ seed: 0 }), four({ classes }));
    expect(new Set(trace.snapshots.at(-1).target.classes).size).toBe(4);
    expect(found['target-lacks-classes'].classes).toContain(3);
  },
);

test('classes that are merely common absorb nothing', async () => {
  const { findings } = await run(
    dann({ ...short, adversarialWeight: 0 }),
    four({ seed: 0 }),
    four({ classes: [0, 1] }),
  );
  expect(findings).toMatchObject([{ kind: 'target-lacks-classes', classes: [2, 3] }]);
});

test('a healthy plate forced into 12 classes passes the gate with less and less attention', async () => {
  const { found } = await run(
    spada(),
    plate({}),
    plate({ states: ['healthy'], temperature: 40, seed: 1 }),
  );
  expect(found['attention-falling'].text).toMatch(/coverage rose from .* attention fell from/);
  expect(found['target-lacks-classes']).toBeDefined();
});
