import { defineConfig } from '@playwright/test';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const chromium = process.env.CHROMIUM || ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);

// The end-to-end suite (e2e/console_test.go) starts a backend for each file of *.spec.js, and runs this.
export default defineConfig({
  testDir: 'tests',
  outputDir: process.env.CONSOLE_RESULTS ?? 'test-results',
  workers: 1,
  reporter: 'list',
  // Generous, since the machine is shared with other tests. Nothing waits for these to pass.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: 'unit', testMatch: '*.unit.js' },
    {
      name: 'chromium',
      testMatch: '*.spec.js',
      use: {
        viewport: { width: 1440, height: 900 },
        locale: 'en-US',
        actionTimeout: 60_000,
        screenshot: 'only-on-failure',
        launchOptions: { executablePath: chromium, args: ['--disable-gpu', '--disable-quic'] },
      },
    },
  ],
});
