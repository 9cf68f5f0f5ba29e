import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { spada } from '@shm/adapt';
import { range, selectRecords } from '@shm/core';
import { encodeCsv, encodeNpz } from '@shm/io';
import { decodeMonitor, encodeMonitor, fitMonitor } from '@shm/monitor';
import { simulatePlate } from '@shm/sim';
import { chromium } from 'playwright-core';
import { preview } from 'vite';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';

const executablePath =
  process.env.SHM_CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) =>
      (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
    )
    .find(existsSync);

if (!executablePath)
  console.warn('Skipped the browser tests: put Chromium on PATH, or name it in SHM_CHROMIUM.');

describe.skipIf(!executablePath)('in Chromium, under a sub-path', () => {
  let [server, browser, page, problems] = [];

  beforeAll(async () => {
    const root = fileURLToPath(new URL('..', import.meta.url));
    server = await preview({
      root,
      base: '/some/path/',
      appType: 'mpa',
      logLevel: 'silent',
      preview: { host: '127.0.0.1', port: 0 },
    });
    browser = await chromium.launch({
      executablePath,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    });
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  beforeEach(async () => {
    const [address] = server.resolvedUrls.local;
    page = await browser.newPage({ viewport: { width: 390, height: 800 } });
    page.setDefaultTimeout(100_000);
    problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on(
      'request',
      (request) =>
        /^http/.test(request.url()) &&
        !request.url().startsWith(address) &&
        problems.push(request.url()),
    );
    await page.goto(address);
    await page.getByAltText('Spectrum').waitFor();
  });
  afterEach(async () => {
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
      390,
    );
    await page.close();
    expect(problems).toEqual([]);
  });

  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const inReport = (text) => page.frameLocator('#report').getByText(text).first().textContent();
  const file = (name, contents) => ({
    name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(contents),
  });
  async function saved(button) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(button)]);
    return readFileSync(await download.path());
  }
  async function addFiles(role, files) {
    await page.getByText('Your own files').click();
    await page.locator('#job').waitFor({ state: 'hidden' });
    await page.setInputFiles(`#${role}-files`, files);
    await page.locator('#job').waitFor({ state: 'hidden' });
  }

  test('a fit can be cancelled; another is explained, saved for Node, and raises an alarm', async () => {
    await page.selectOption('#method', 'spada');
    await press('Fit');
    await page.getByText('Training…').waitFor();
    await press('Cancel');
    await page.getByText('Cancelled.').waitFor();

    await page.selectOption('#method', 'auto');
    await press('Fit');
    expect(
      Number.parseFloat(
        await inReport(/held-out records get/).then((text) => /[\d.]+%/.exec(text)[0]),
      ),
    ).toBeGreaterThan(90);
    await press('One decision');
    expect(await inReport(/rather than/)).toMatch(/“D11” rather than “healthy”: PZT2/);
    const { records, labels } = simulatePlate({
      temperature: 50,
      states: ['healthy', 'D6'],
      recordings: 2,
      seed: 1,
    });
    expect(decodeMonitor(await saved('Save the model')).predict(records).labels).toEqual(labels);

    await press('Start');
    await page.locator('#history .sound').nth(3).waitFor();
    expect(await page.textContent('#alarm')).toMatch(/^No alarm/);
    await page.selectOption('#feed', 'D6');
    await page.getByText('ALARM: the latest window is “D6”').waitFor();
  });

  test('models fitted in Node give the same labels', async () => {
    const [source, target] = [30, 50].map((temperature) =>
      simulatePlate({ temperature, recordings: 6 }),
    );
    const { records } = simulatePlate({ temperature: 50, recordings: 8, seed: 1 });
    await addFiles('target', [
      file('new.npz', encodeNpz({ x: records.data, fs: records.sampleRate })),
    ]);
    for (const adapter of [undefined, spada({ epochs: 40 })]) {
      const monitor = await fitMonitor({ source, target: { records: target.records }, adapter });
      await page.setInputFiles('#model-file', file('model.shm', encodeMonitor(monitor)));
      await page.getByText(`by ${monitor.method}.`).waitFor();
      const rows = String(await saved('Save the decisions'))
        .trim()
        .split('\n')
        .slice(1);
      expect(rows.map((row) => row.split(',')[2])).toEqual(monitor.predict(records).labels);
    }
  });

  test('bad files get a message each, the good ones are fitted, and labels stay text', async () => {
    const { records } = simulatePlate({ states: ['healthy', 'D9'], recordings: 6 });
    const good = range(12).map((i) =>
      file(`${i < 6 ? '=1+1' : '<img src=x>'}_${i}.csv`, encodeCsv(selectRecords(records, [i]))),
    );
    await addFiles('source', [...good, file('empty.csv', ''), file('bare.csv', '1\n2\n3\n')]);
    expect(await page.locator('small.bad').allTextContents()).toEqual([
      expect.stringMatching(/^Left out: /),
      expect.stringMatching(/enter its sample rate/),
    ]);
    await page.setInputFiles('#model-file', file('notes.shm', 'not a model'));
    await page.getByText(/^notes.shm: /).waitFor();

    await page.getByLabel('State of =1+1_5.csv').fill('');
    await press('Fit');
    await page.getByText(/_5.csv is of the known condition, so it needs a state/).waitFor();
    await page.getByLabel('State of =1+1_5.csv').fill('=1+1');
    await press('Fit');
    await inReport(/100.0% of \d+ held-out/);
    expect(String(await saved('Save the decisions'))).toMatch(/^"'=1\+1_0.csv",1,"'=1\+1",/m);
    const report = String(await saved('Save the report'));
    expect(report).toContain('&lt;img src=x&gt;');
    expect(report).not.toContain('<img');
  });
});
