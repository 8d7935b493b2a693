import { test as base, expect } from '@playwright/test';
import axe from 'axe-core';
import { join } from 'node:path';

export { expect };
export const server = process.env.CONSOLE_SERVER;
export const owner = { email: 'owner@example.com', password: 'a long enough password' };

/** Calls the API with an owner's key. A body that is no string is sent as JSON. */
export async function call(method, path, body) {
  const headers = { Authorization: `Bearer ${process.env.CONSOLE_KEY}` };
  const response = await fetch(server + path, { method, headers, body: typeof body === 'object' ? JSON.stringify(body) : body });
  const text = await response.text();
  expect(response.ok, text).toBe(true);
  return JSON.parse(text);
}

export const push = (name, body) =>
  call('POST', `/workflows/${name}/versions`, `name: ${name}\ndefaults: {timeout_seconds: 60, on_fail: fail}\n${body}`);

/** Saves a workflow, and runs it until it ends or waits. */
export async function start(name, body, order = {}, wait = 120) {
  const { version } = await push(name, body);
  return call('POST', `/workflows/${name}/executions?wait=${wait}`, { version, ...order });
}

export async function acceptInvitation(page, link, email = owner.email) {
  await page.goto(link);
  await inspect(page, 'invitation');
  const address = page.getByLabel('Email address');
  if (await address.isEditable()) await address.fill(email);
  await page.getByLabel('Password').fill(owner.password);
  await page.getByRole('button', { name: 'Create the account' }).click();
  await expect(page.getByRole('heading', { name: 'Workflows' })).toBeVisible();
}

/** Fails the test for a script's error, a breach of the content security policy, or a request to another host. */
async function watch(page, use) {
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.stack));
  page.on('console', (message) => /Content.Security.Policy|Trusted/.test(message.text()) && troubles.push(message.text()));
  page.on('request', (request) => request.url().startsWith(`${server}/`) || troubles.push(`a request to ${request.url()}`));
  await use(page);
  expect(troubles).toEqual([]);
}

export const signedOut = base.extend({ page: ({ page }, use) => watch(page, use) });

export const test = signedOut.extend({
  // Signing in is slow on purpose, so it is done once.
  session: [
    async ({ playwright }, use) => {
      const client = await playwright.request.newContext();
      const token = process.env.CONSOLE_INVITATION.split('/').at(-1);
      const accepted = await client.post(`${server}/invitations/accept`, { data: { ...owner, token, cookie: true } });
      if (!accepted.ok()) await client.post(`${server}/sessions`, { data: { ...owner, cookie: true } });
      await use(await client.storageState());
    },
    { scope: 'worker' },
  ],
  storageState: ({ session }, use) => use(session),
});

export const open = (page, path) => page.goto(`${server}/console${path}`);
export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const field = (scope, name) => scope.getByLabel(name, { exact: true }).and(scope.locator('input, textarea, select'));
export const node = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
export const edge = (page, id) => page.locator(`.react-flow__edge[data-id="${id}"]`);
export const runStatus = (page) => page.getByRole('status', { name: 'Status of the run' });

/** Checks that a screen has loaded, and but for a short run checks it with axe. If SCREENSHOTS names a folder, it is checked in both themes, and pictures of it are left there. */
export async function inspect(page, name) {
  await expect(page.locator('.loading, [aria-busy=true], .button .spin')).toHaveCount(0);
  if (process.env.CONSOLE_SHORT === 'true') return;
  await page.evaluate(`void (window.axe ?? (() => {${axe.source}})())`);
  for (const colorScheme of process.env.SCREENSHOTS ? ['dark', 'light'] : ['light']) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), animations: 'disabled' });
    const { violations } = await page.evaluate(() =>
      window.axe.run({ runOnly: ['wcag2a', 'wcag2aa'], resultTypes: ['violations'], preload: false }),
    );
    expect
      .soft(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${colorScheme}: ${id}: ${html.slice(0, 160)}`)))
      .toEqual([]);
  }
}
