import { existsSync, readFileSync } from 'node:fs';
import { createRandom, flatten, ShmError, sum } from '@shm/core';
import { parseArrays } from '@shm/io';
import { readArrays, readRecords } from '@shm/io/node';
import { describe, expect, test } from 'vitest';

const data = process.env.SHM_DATA_DIR;
const folder = `${data}/formats`;
const expected =
  data && existsSync(folder) ? JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8')) : {};
const files = Object.keys(expected);

/** The [name, description] pairs that the Python readers gave for a file. */
function described(file) {
  const entry = expected[file];
  if (Array.isArray(entry))
    return entry.map((set, i) => [file.startsWith('uff') ? `set${i + 1}` : 'data', set]);
  return entry.shape ? [['data', entry]] : Object.entries(entry.real_arrays ?? entry);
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

  test.each([
    [
      'lvm/short.lvm',
      25600,
      ['Excitation (Trigger)', 'Response (Trigger)'],
      ['Newtons', 'm/s^2'],
      [1, 2, 10],
    ],
    ['lvm/multi_time_column.lvm', 51200, ['Voltage', 'Acceleration'], ['Volts', 'g'], [1, 2, 3]],
    [
      'lvm/with_empty_fields.lvm',
      1000,
      ['Dev0/Ai0', 'Dev0/Ai2', 'Dev0/Ai0 1'],
      undefined,
      [1, 3, 7],
    ],
    ['uff/binary8byte.uff', 100, ['sine 5 Hz 1'], ['g'], [1, 1, 250]],
    ['uff/time-history-not-all-columns-filled.uff', 20000, ['1x : m/s²'], ['m/s²'], [1, 1, 13]],
    ['tdms/big_endian.tdms', 1000, ['Amplitude sweep', 'Phase sweep'], undefined, [1, 2, 3500]],
    ['wav/test-8000Hz-le-2ch-1byteu.wav', 8000, undefined, undefined, [1, 2, 800]],
  ])('%s keeps its rate, names and units', async (file, sampleRate, channels, units, shape) => {
    const records = await readRecords(`${folder}/${file}`);
    expect([records.sampleRate, records.channels, records.units, records.data.shape]).toEqual([
      sampleRate,
      channels,
      units,
      shape,
    ]);
  });

  test('what is not one even signal is refused by cause', async () => {
    await expect(readRecords(`${folder}/lvm/with_comments.lvm`)).rejects.toThrow(
      /uneven at line 25/,
    );
    await expect(readRecords(`${folder}/tdms/Digital_Input.tdms`)).rejects.toThrow(
      /20000 samples.*400 samples.*channels/,
    );
    await expect(readRecords(`${folder}/uff/non_ascii_header.uff`)).rejects.toThrow(
      /no time signals/,
    );
    await expect(
      parseArrays(readFileSync(`${folder}/mat73-gpl/testfile1.mat`).subarray(0, 9000)),
    ).rejects.toThrow(/cut short/);
  });

  test('MAT v7.3 cells, struct arrays, complex and sparse values are read', async () => {
    const arrays = await readArrays(`${folder}/mat73-gpl/testfile1.mat`);
    expect([...flatten(arrays.get('data.arr_two_three'))]).toEqual([1, 2, 3, 4, 5, 6]);
    expect(
      ['data.complex_.re', 'data.complex_.im'].map((name) => flatten(arrays.get(name))[0]),
    ).toEqual([2, 3]);
    expect([...arrays.keys()]).toEqual(
      expect.arrayContaining(['data.cell_{1}', 'data.struct2_(1).x', 'data.sparse_']),
    );
  });

  test('records take the rate that the file holds', async () => {
    const records = await readRecords(`${data}/cwru/load0.npz`, { axes: ['record', 'sample'] });
    expect([records.data.shape, records.sampleRate]).toEqual([[9, 1, 120000], 12000]);
    await expect(readRecords(`${data}/cwru/load0.npz`, { sampleRate: 48000 })).rejects.toThrow(
      /load0.npz.*12000 Hz.*48000 Hz/,
    );
  });

  test.each(files.filter((file) => !file.startsWith('mat73')))(
    '%s, cut or mutated, is read or refused with a ShmError',
    async (file) => {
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
    },
  );
});
