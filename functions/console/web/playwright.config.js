import { defineConfig } from '@playwright/test';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const patience = Number(process.env.PATIENCE ?? 60_000);
const chromium = process.env.CHROMIUM || ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);

// The end-to-end suite (e2e/console_test.go) starts a backend for each folder of tests but unit/, and runs this.
export default defineConfig({
  testDir: 'tests',
  outputDir: process.env.CONSOLE_RESULTS ?? 'test-results',
  workers: 1,
  reporter: 'list',
  // Generous, since the machine is shared with other tests. Nothing waits for these to pass.
  timeout: 300_000,
  expect: { timeout: patience },
  use: {
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    actionTimeout: patience,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: chromium, args: ['--disable-gpu', '--disable-quic'] },
  },
});
