import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { flatten, range } from '@shm/core';
import { encodeMat, parseArrays, parseRecords } from '@shm/io';
import { readConceptFolder } from '@shm/io/node';
import ndarray from 'ndarray';
import { expect, test } from 'vitest';

const pack = (Type, ...values) => Buffer.from(Type.from(values).buffer);
const u32 = (...values) => pack(Uint32Array, ...values);
const text = (value) => Buffer.concat([u32(Buffer.byteLength(value)), Buffer.from(value)]);

/** A TDMS segment of int16 channels, each [name, values in a chunk, properties]. */
function segment(flags, channels, samples, length) {
  const objects = channels.flatMap(([name, count, properties = {}]) => [
    text(`/'g'/'${name}'`),
    u32(20, 2, 1, count, 0, Object.keys(properties).length),
    ...Object.entries(properties).flatMap(([key, value]) => [
      text(key),
      ...(typeof value === 'string'
        ? [u32(0x20), text(value)]
        : [u32(10), pack(Float64Array, value)]),
    ]),
  ]);
  const metadata = Buffer.concat(channels.length > 0 ? [u32(channels.length), ...objects] : []);
  const sizes = pack(
    BigUint64Array,
    length ?? BigInt(metadata.length + 2 * samples.length),
    BigInt(metadata.length),
  );
  return Buffer.concat([
    Buffer.from('TDSm'),
    u32(flags, 4713),
    sizes,
    metadata,
    pack(Int16Array, ...samples),
  ]);
}
const linear = (scale, slope, intercept, input) => ({
  [`NI_Scale[${scale}]_Scale_Type`]: 'Linear',
  [`NI_Scale[${scale}]_Linear_Slope`]: slope,
  [`NI_Scale[${scale}]_Linear_Y_Intercept`]: intercept,
  [`NI_Scale[${scale}]_Linear_Input_Source`]: input,
});

test('every TDMS scale in a chain applies, and an unknown one is refused', async () => {
  const properties = {
    wf_increment: 0.5,
    unit_string: 'N',
    ...linear(0, 2, 0, 0xffffffff),
    ...linear(1, 10, 1, 0),
  };
  const records = await parseRecords(segment(14, [['a', 1, properties]], [3]));
  expect([records.data.get(0, 0, 0), records.sampleRate, records.units]).toEqual([61, 2, ['N']]);
  await expect(
    parseArrays(segment(14, [['a', 1, { 'NI_Scale[0]_Scale_Type': 'RTD' }]], [3])),
  ).rejects.toThrow(/RTD scale/);
});

test('TDMS chunks, interleaving, reused metadata and an unfinished last segment join up', async () => {
  const file = Buffer.concat([
    segment(
      14,
      [
        ['a', 2],
        ['b', 2],
      ],
      [1, 2, -1, -2, 3, 4, -3, -4],
    ),
    segment(8 + 32, [], [5, -5, 6, -6]),
    segment(8 + 32, [], [7, -7], 2n ** 64n - 1n),
  ]);
  const { data } = await parseRecords(file, { sampleRate: 1 });
  expect([...flatten(data)]).toEqual([1, 2, 3, 4, 5, 6, 7, -1, -2, -3, -4, -5, -6, -7]);
});

test.each(['', '\n', '\r\n'])('UFF 58b reads alike with %j after its binary block', async (gap) => {
  const header = [
    '    -1',
    '    58b     1     2          11           8',
    'tip',
    ...range(4).map(() => 'NONE'),
    '    1',
    '         2         2         1  0.0  2.5E-01  0.0',
    '        17',
    '',
    '',
    '',
  ];
  const set = Buffer.concat([
    Buffer.from(`${header.join('\n')}\n`),
    pack(Float32Array, 1.5, -2),
    Buffer.from(`${gap}    -1\n`),
  ]);
  const records = await parseRecords(Buffer.concat([set, set]));
  expect([[...flatten(records.data)], records.sampleRate]).toEqual([[1.5, -2, 1.5, -2], 4]);
});

test('LVM segments are joined only if they follow each other', async () => {
  const part = (start, a, b) =>
    `Channels\t1\nX0\t${start}\nDelta_X\t0.5\n***End_of_Header***\nX_Value\tv\tComment\n\t${a}\n\t${b}\tlate note\n\n`;
  const file = (start) =>
    Buffer.from(
      `LabVIEW Measurement\nX_Columns\tNo\n***End_of_Header***\n\n${part(0, 1, 2)}${part(start, 3, 4)}`,
    );
  expect([...flatten((await parseRecords(file(1))).data)]).toEqual([1, 2, 3, 4]);
  await expect(parseRecords(file(9))).rejects.toThrow(/not one continuous recording/);
  expect([...flatten((await parseRecords(file(9), { variable: 'data{2}' })).data)]).toEqual([3, 4]);
});

test("a folder in CONCEPT's layout gives sensors and actuator for each condition", async () => {
  const folder = mkdtempSync(`${tmpdir()}/shm-`);
  const data = ndarray(Float64Array.from(range(6 * 4 * 2)), [6, 4, 2]);
  writeFileSync(`${folder}/D10.mat`, encodeMat({ data }));
  writeFileSync(`${folder}/D2.mat`, encodeMat({ data: data.pick(null, null, 0) }));
  const conditions = await readConceptFolder(folder);
  const { records, actuator } = conditions.get('D10');
  expect([...conditions].map(([name, { records }]) => [name, records.data.shape])).toEqual([
    ['D2', [1, 3, 6]],
    ['D10', [2, 3, 6]],
  ]);
  expect([records.sampleRate, records.data.get(1, 2, 5), actuator.data.get(1, 0, 4)]).toEqual([
    5e6,
    data.get(5, 3, 1),
    data.get(4, 0, 1),
  ]);
  writeFileSync(`${folder}/bad.mat`, encodeMat({ data: [1, 2] }));
  await expect(readConceptFolder(folder)).rejects.toThrow(
    /bad.mat.*\[sample, 4, record\].*\[1, 2\]/,
  );
});
