import { existsSync, readFileSync } from 'node:fs';
import { createRandom, flatten, ShmError, sum } from '@shm/core';
import { parseArrays } from '@shm/io';
import { readArrays, readRecords } from '@shm/io/node';
import { describe, expect, test } from 'vitest';

const data = process.env.SHM_DATA_DIR;
const folder = `${data}/formats`;
const expected =
  data && existsSync(folder) ? JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8')) : {};
const files = Object.keys(expected).filter((file) => /^(mat5|npy)\//.test(file));

/** The [name, description] pairs that the Python readers gave for a file. */
function described(file) {
  const entry = expected[file];
  if (entry.shape) return [['data', entry]];
  return Object.entries(entry);
}

describe.skipIf(!data)('sample files (skipped without SHM_DATA_DIR)', () => {
  test.each(files)('%s reads as Python reads it', async (file) => {
    const arrays = await readArrays(`${folder}/${file}`);
    for (const [name, { shape, dtype = '', first, nansum }] of described(file)) {
      if (dtype.startsWith('complex')) {
        expect([arrays.get(`${name}.re`).shape, arrays.get(`${name}.im`).shape]).toEqual([
          shape,
          shape,
        ]);
      } else if (first) {
        const values = flatten(arrays.get(name));
        expect(arrays.get(name).shape).toEqual(shape);
        expect(values.subarray(0, 3)).toBeAllClose(
          first.map((x) => x ?? Number.NaN),
          0,
          1e-12,
        );
        expect([sum(values.filter((x) => !Number.isNaN(x)))]).toBeAllClose([nansum], 1e-9, 1e-6);
      } else expect(arrays.has(name)).toBe(false);
    }
  });

  test.each(['6.1_SOL2', '6.5.1_GLNX86', '7.4_GLNX86'])(
    'nested MAT %s variables have MATLAB names',
    async (version) => {
      const read = async (name) =>
        Object.fromEntries(
          [...(await readArrays(`${folder}/mat5/${name}_${version}.mat`))].map(([k, v]) => [
            k,
            [...flatten(v)],
          ]),
        );
      expect(await read('testcellnest')).toEqual({
        'testcellnest{1}': [1],
        'testcellnest{2}{1}': [2],
        'testcellnest{2}{2}': [3],
        'testcellnest{2}{3}{1}': [4],
        'testcellnest{2}{3}{2}': [5],
      });
      expect(await read('teststructarr')).toEqual({
        'teststructarr(1).one': [1],
        'teststructarr(1).two': [2],
      });
      expect((await read('teststruct'))['teststruct.complexfield.im']).toBeAllClose([
        Math.SQRT2,
        Math.E,
        Math.PI,
      ]);
    },
  );

  test('records take the rate that the file holds', async () => {
    const records = await readRecords(`${data}/cwru/load0.npz`, { axes: ['record', 'sample'] });
    expect([records.data.shape, records.sampleRate]).toEqual([[9, 1, 120000], 12000]);
    await expect(readRecords(`${data}/cwru/load0.npz`, { sampleRate: 48000 })).rejects.toThrow(
      /load0.npz.*12000 Hz.*48000 Hz/,
    );
  });

  test.each(files)('%s, cut or mutated, is read or refused with a ShmError', async (file) => {
    const original = readFileSync(`${folder}/${file}`).subarray(0, 60_000);
    const random = createRandom(1).fork(file);
    for (let trial = 0; trial < 120; trial++) {
      const bytes = Uint8Array.from(
        trial % 4 === 0 ? original.subarray(0, random.integer(original.length)) : original,
      );
      for (let i = 0; i < trial % 4; i++) {
        const reach = trial % 8 < 4 ? Math.min(bytes.length, 1200) : bytes.length;
        bytes[random.integer(reach)] = [0, 255, 127, random.integer(256)][random.integer(4)];
      }
      const outcome = await parseArrays(bytes, { maxBytes: 2 ** 24 }).catch((error) => error);
      expect(outcome instanceof Map || outcome instanceof ShmError, outcome.stack).toBe(true);
    }
  });
});
