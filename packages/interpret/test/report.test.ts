import { toLists, toMatrix } from '@shm/core';
import { describeComparison, principalPlane, prototypeGaps, renderReport } from '@shm/interpret';
import { expect, test } from 'vitest';

const source = {
  points: toMatrix([
    [0, 0],
    [0, 2],
    [4, 1],
  ]),
  classes: [0, 0, 1],
};
const target = {
  points: toMatrix([
    [0, 2],
    [0, 4],
  ]),
  classes: [0, 0],
};

test('a prototype gap is relative to the distance between classes', () => {
  expect(prototypeGaps(source, target, 2)).toEqual([0.5, NaN]);
});

test('the principal plane finds the axes of an ellipse', () => {
  const { points, explained } = principalPlane(
    toMatrix([
      [3, 4, 1],
      [-3, -4, 1],
      [0, 0, 2],
      [0, 0, 0],
    ]),
  );
  expect(points.data.map(Math.abs)).toBeAllClose([5, 0, 5, 0, 0, 1, 0, 1]);
  expect(explained).toBeAllClose([25 / 26, 1 / 26]);
  expect(() => principalPlane(toMatrix([[NaN]]))).toThrow(/NaN/);
});

test.each([[true], [false]])(
  'hostile labels stay text, and the page loads nothing (scored: %s)',
  (scored) => {
    const classes = ['<script>x()</script>', '"><img src=x>{b}'];
    const [from, to] = [source, target].map(({ points, classes }) => ({
      prototypes: [null, null],
      latent: toLists(points),
      classes,
      attention: [1],
    }));
    const trace = {
      selectedEpoch: 1,
      epochs: [{ epoch: 1, losses: { '<q>': 1 } }],
      snapshots: [{ epoch: 1, coverage: 1, source: from, target: to }],
    };
    const method = {
      name: '<i>',
      summary: '<u>',
      predicted: [classes[0], classes[0]],
      source,
      target,
      trace,
    };
    const described = describeComparison({
      classes,
      actual: scored ? classes : [null, null],
      methods: [method, method],
    });
    const html = renderReport({ title: '</title><script>', facts: { '<s>': '<q>' }, ...described });
    expect(html).not.toMatch(/<(script|img|i|u|s|q|link)\b/);
    expect(html.match(/<svg/g)).toHaveLength(scored ? 26 : 24);
    expect(html).toContain('&lt;img src=x&gt;{b}');
    expect(described.verdict).toMatch(scored ? /50.0% of 2/ : /for 2 of 2 records.*not measured/);
  },
);
