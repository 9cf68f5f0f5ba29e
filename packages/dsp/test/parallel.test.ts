import { gzipSync } from 'node:zlib';
import { allocateRecords, createRandom, toRecords } from '@shm/core';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { createScattering } from '../dist/index.js';
import { scatterInParallel } from '../dist/node.js';

const random = createRandom(1);
const data = allocateRecords([420, 2, 5003], true);
for (let i = 0; i < data.size; i++) data.data[i] = random.uniform();
const records = toRecords(data, { sampleRate: 1 });

test('threads give the same bits as one call', async () => {
  const spread = await scatterInParallel(records, { J: 6, Q: 1, threads: 2 });
  expect(spread.data).toBeAllClose(
    createScattering({ length: 5003, J: 6, Q: 1 }).features(records).data,
    0,
  );
});

test('a batch on threads can be cancelled', async () => {
  await expect(
    scatterInParallel(records, { J: 6, Q: 1, threads: 2, signal: AbortSignal.abort() }),
  ).rejects.toMatchObject({ code: 'ABORTED' });
});

test('envelope alone bundles to under 30 kB, and computes', async () => {
  const stdin = {
    contents: "export { envelope } from '../dist/index.js'",
    resolveDir: import.meta.dirname,
  };
  const [{ contents, text }] = (
    await build({ stdin, bundle: true, minify: true, format: 'esm', write: false })
  ).outputFiles;
  expect(gzipSync(contents).length).toBeLessThan(30_000);
  const { envelope } = await import(
    `data:text/javascript;base64,${Buffer.from(text).toString('base64')}`
  );
  expect(envelope([2, 0, -2, 0])).toBeAllClose([2, 2, 2, 2]);
});
