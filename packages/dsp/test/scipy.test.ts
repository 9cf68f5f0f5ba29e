import { flatten, range } from '@shm/core';
import * as dsp from '@shm/dsp';
import { readArrays } from '@shm/io/node';
import { expect, test } from 'vitest';
import { peak } from './signals.js';

const reference = await readArrays(new URL('fixtures/scipy.npz', import.meta.url));
const [x, y] = ['x', 'y'].map((name) => flatten(reference.get(name)));
const rate = { sampleRate: 100 };

/** The rest of each key that starts with `prefix`, as words and numbers. */
const cases = (prefix) =>
  [...reference.keys()]
    .filter((key) => key.startsWith(`${prefix} `) && !key.endsWith('.im'))
    .map((key) =>
      key
        .replace('.re', '')
        .split(' ')
        .slice(1)
        .map((word) => Number(word) || word),
    );

function matches(key, actual) {
  const parts = actual.re
    ? [
        [`${key}.re`, actual.re],
        [`${key}.im`, actual.im],
      ]
    : [[key, actual]];
  const size = Math.max(...parts.map(([name]) => peak(flatten(reference.get(name)))));
  for (const [name, values] of parts) {
    expect(values.shape ? flatten(values) : values, name).toBeAllClose(
      flatten(reference.get(name)),
      1e-9 * size,
    );
  }
}

test.each(cases('fft'))('transforms of length %i', (n) => {
  const [re, im] = [x.subarray(0, n), y.subarray(0, n)];
  matches(`fft ${n}`, dsp.fft({ re, im }));
  matches(`rfft ${n}`, dsp.rfft(re));
  matches(`hilbert ${n}`, dsp.hilbert(re));
  expect(dsp.envelope(re)).toBeAllClose(dsp.magnitudeOf(dsp.hilbert(re)));
});

test.each(cases('window'))('window %s', (name) => {
  const [shape, parameter] = name.split(',');
  const spec = parameter ? [shape, Number(parameter)] : shape;
  matches(
    `window ${name}`,
    [8, 9].flatMap((n) =>
      [false, true].flatMap((symmetric) => [...dsp.getWindow(spec, n, { symmetric })]),
    ),
  );
});

test.each(cases('detrend'))('detrend %s', (type) =>
  matches(`detrend ${type}`, dsp.detrend(x, { type })),
);

test.each([
  ['lowpass', 12],
  ['highpass', 30],
  ['bandpass', [5, 20]],
  ['bandstop', [18, 25]],
])('%s filters', (type, cutoff) => {
  const taps = dsp.firwin({ ...rate, taps: 41, type, cutoff });
  matches(`firwin ${type}`, taps);
  matches(`lfilter ${type}`, dsp.applyFilter(x, taps));
  matches(`filtfilt ${type}`, dsp.filtfilt(x, taps));
  for (const order of [1, 4, 5]) {
    const sections = dsp.butterworth({ ...rate, order, type, cutoff });
    matches(`response ${type} ${order}`, dsp.filterResponse(sections, range(50).slice(1), rate));
    matches(`sosfilt ${type} ${order}`, dsp.applyFilter(x, sections));
    matches(`sosfiltfilt ${type} ${order}`, dsp.filtfilt(x, sections));
  }
});

test.each(cases('resample'))('resample %i to %i', (n, length) =>
  matches(`resample ${n} ${length}`, dsp.resample(x.subarray(0, n), { length })),
);
test.each(cases('resample_poly'))('resample by %i / %i', (up, down) =>
  matches(`resample_poly ${up} ${down}`, dsp.resamplePoly(x, { up, down })),
);
test('decimate', () => matches('decimate', dsp.decimate(x, { factor: 5 })));
test.each(cases('gaussian'))('smooth by %f', (sigma) =>
  matches(`gaussian ${sigma}`, dsp.gaussianSmooth(x, { sigma })),
);

test.each(cases('convolve'))('slide %i taps, %s', (m, mode) => {
  matches(`convolve ${m} ${mode}`, dsp.convolve(x, y.subarray(0, m), { mode }));
  matches(`correlate ${m} ${mode}`, dsp.correlate(x, y.subarray(0, m), { mode }).correlation);
});

test.each([
  ['default', rate],
  ['odd', { ...rate, segmentLength: 51, overlap: 10, window: 'hamming', detrend: 'linear' }],
  ['padded', { ...rate, segmentLength: 50, fftLength: 75, detrend: false }],
])('spectra, %s', (name, options) => {
  matches(`welch ${name}`, dsp.welch(x, options).power);
  matches(`spectrum ${name}`, dsp.welch(x, { ...options, scaling: 'spectrum' }).power);
  matches(`csd ${name}`, dsp.crossSpectrum(x, y, options));
  matches(`coherence ${name}`, dsp.coherence(x, y, options).coherence);
  matches(`h2 ${name}`, dsp.frf(x, y, { ...options, estimator: 'H2' }));
  matches(`stft ${name}`, dsp.stft(x, options));
  matches(`stft time ${name}`, dsp.stft(x, options).time);
});

test.each([
  ['all', {}],
  ['picky', { height: 2, spacing: 7, prominence: 1.5, width: 1.5 }],
])('peaks, %s', (name, options) =>
  matches(
    `peaks ${name}`,
    dsp.findPeaks(y, options).flatMap(({ index, prominence, width }) => [index, prominence, width]),
  ),
);

test.each(cases('wavedec'))('db%i, %s', (order, mode) => {
  const levels = dsp.waveletDecompose(x, { order, mode });
  matches(
    `wavedec ${order} ${mode}`,
    levels.flatMap((level) => [...level]),
  );
  expect(dsp.waveletReconstruct(levels, { order, length: x.length })).toBeAllClose(x, 1e-9);
});
