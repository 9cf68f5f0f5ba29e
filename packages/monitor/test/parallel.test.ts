import { range, selectRecords } from '@shm/core';
import { expect, test } from 'vitest';
import { fitMonitor, scatteringFeatures } from '../dist/index.js';
import { predictInParallel } from '../dist/node.js';
import { tones } from './tones.js';

test('threads give the prediction of one call, faults included', async () => {
  const source = tones(['ok', 'loose']);
  const monitor = await fitMonitor({
    source,
    features: scatteringFeatures({ J: 5, Q: 2, order: 1 }),
  });
  const records = selectRecords(
    source.records,
    range(1700).map((i) => i % 40),
  );
  records.data.set(1600, 1, 5, Number.NaN);
  const prediction = await predictInParallel(monitor, records, { threads: 2 });
  expect(prediction).toEqual(monitor.predict(records));
  expect(prediction.faults).toEqual([{ record: 1600, channel: 1, kind: 'gap', sample: 5 }]);
});
