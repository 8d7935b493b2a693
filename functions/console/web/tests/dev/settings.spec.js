import { appendFileSync, readFileSync } from 'node:fs';
import { acceptInvitation, button, call, expect, field, inspect, node, open, owner, push, server, start, test } from '../fixtures';

const file = `${process.env.CONSOLE_FOLDER}/agentforge.yaml`;
const section = (page, name) => page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();
const confirm = (page, name) => button(page.getByRole('dialog'), name).click();
const asking =
  'nodes:\n  in: {type: input}\n  ask: {type: agent, model: openai/gpt-4o, system_prompt: Greet., prompt: Hi}\n  out: {type: output}\nedges: [in -> ask -> out]\n';

test('a server is added to the workspace file on disk, which keeps all else, and its connection is tested', async ({ page }) => {
  await open(page, '/settings');
  await button(page, 'Add to MCP servers').click();
  await field(page, 'Name 2 in MCP servers').fill('second');
  await page.keyboard.press('Enter');
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toContainText('second');
  await field(page.getByRole('group', { name: 'second', exact: true }), 'URL').fill(`${process.env.CONSOLE_TOOLS}/mcp`);
  appendFileSync(file, '# Added in an editor meanwhile.\n');
  const before = readFileSync(file, 'utf8');
  await button(page, 'Save').click();
  await button(page.getByRole('region', { name: 'Server second' }), 'Test the connection').click();
  await expect(page.getByText('with 4 tools')).toBeVisible();
  expect(readFileSync(file, 'utf8')).toBe(before.replace('# Added', `  second:\n    url: ${process.env.CONSOLE_TOOLS}/mcp\n# Added`));
  await page.getByRole('heading', { name: 'MCP servers' }).scrollIntoViewIfNeeded();
  await inspect(page, 'settings-tools');

  await section(page, 'Policy');
  await field(page, 'Require frontier approval').selectOption({ label: 'No' });
  await section(page, 'Secrets');
  await section(page, 'Policy');
  await button(page, 'Save').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  expect(readFileSync(file, 'utf8')).toContain('policy:\n  require_frontier_approval: false\n');
  await inspect(page, 'settings-policy');
  for (const name of ['Models', 'Connections']) {
    await section(page, name);
    await inspect(page, `settings-${name.toLowerCase()}`);
  }
});

test('a budget is set, and spend and sessions are shown', async ({ page }) => {
  await open(page, '/settings/budgets');
  await field(page, 'Monthly USD').fill('20');
  await button(page, 'Save').click();
  await expect(page.getByRole('table', { name: 'Budgets' })).toContainText('$0.00 of $20.00');
  await start('greeter', `session: {key: input.chat}\n${asking}`, { input: { chat: 'c1' } });
  await page.reload();
  await expect(page.getByRole('table', { name: 'Budgets' })).toContainText('$0.0035 of $20.00');
  await expect(page.getByRole('list', { name: 'Spend by workflow' })).toContainText('greeter$0.00351 run');
  await inspect(page, 'settings-budgets');

  await section(page, 'Sessions');
  await inspect(page, 'settings-sessions');
  await button(page, 'Read c1').click();
  await expect(page.getByRole('table', { name: 'Turns' })).toContainText('Greet. says hello');
  await page.keyboard.press('Escape');
  await button(page, 'Delete c1').click();
  await confirm(page, 'Delete');
  await expect(page.getByText('No sessions yet')).toBeVisible();
});

test('an agent, a dataset and a secret are kept', async ({ page }) => {
  await open(page, '/settings/agents');
  await button(page, 'New agent').click();
  await page.getByRole('textbox', { name: 'YAML' }).press('Control+a');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText('name: clerk\nmodel: openai/gpt-4o-mini\nsystem_prompt: File it.\n');
  await inspect(page, 'settings-agent');
  await confirm(page, 'Save a new version');
  await button(page, 'Archive').click();
  await expect(page.getByRole('table', { name: 'Agents' })).toContainText('clerk Archived');

  await section(page, 'Knowledge');
  await button(page, 'New dataset').click();
  await field(page, 'Name').fill('manuals');
  await confirm(page, 'Create');
  await field(page, 'Add text files').setInputFiles({
    name: 'refunds.md',
    mimeType: 'text/markdown',
    buffer: Buffer.from('A refund takes five days.'),
  });
  await expect(page.getByRole('table', { name: 'Documents' })).toContainText('refunds.md');
  await field(page, 'Search as an agent would').fill('refund');
  await page.keyboard.press('Enter');
  await expect(page.getByText('A refund takes five days.')).toBeVisible();
  await inspect(page, 'settings-knowledge');

  await section(page, 'Secrets');
  await button(page, 'New secret').click();
  await field(page, 'Name').fill('CRM_TOKEN');
  await field(page, 'Value').fill('never-shown-again');
  await confirm(page, 'Set');
  await expect(page.getByRole('table', { name: 'Secrets' })).toContainText('CRM_TOKEN');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(await page.content()).not.toContain('never-shown-again');
  await inspect(page, 'settings-secrets');
});

test('a key is issued and revoked, and the log says by whom', async ({ page }) => {
  await open(page, '/settings/keys');
  await button(page, 'New key').click();
  await field(page, 'Name').fill('deploys');
  await confirm(page, 'Create');
  const headers = { Authorization: `Bearer ${await page.locator('[data-what="the key"]').innerText()}` };
  const status = async () => (await fetch(`${server}/me`, { headers })).status;
  expect(await status()).toBe(200);
  await inspect(page, 'settings-key');
  await confirm(page, 'Done');
  await button(page, 'Revoke deploys').click();
  await confirm(page, 'Revoke');
  await expect(page.getByRole('table', { name: 'API keys' })).toContainText('revoked');
  expect(await status()).toBe(401);

  await section(page, 'Audit log');
  await inspect(page, 'settings-log');
  await field(page, 'Action').fill('key.revoked');
  await expect(page.getByRole('table', { name: 'Audit log' }).locator('tbody tr')).toHaveText([new RegExp(`${owner.email}key.revoked`)]);

  await section(page, 'Your account');
  await field(page, 'Theme').selectOption('dark');
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(15, 18, 23)');
  await inspect(page, 'settings-account');
});

test('an invited viewer can only look, and comes back to their page after signing in', async ({ page, context }) => {
  await push('watched', asking);
  await open(page, '/settings/members');
  await button(page, 'Invite').click();
  await field(page, 'Email address').fill('viewer@example.com');
  await field(page, 'Role').selectOption('viewer');
  await confirm(page, 'Create a link');
  const link = await page.locator('[data-what="the link"]').innerText();
  await confirm(page, 'Done');
  await expect(page.getByRole('table', { name: 'Invitations' })).toContainText('viewer@example.com');
  await inspect(page, 'settings-members');

  await context.clearCookies();
  await acceptInvitation(page, link);
  await expect(button(page, 'New workflow')).toBeHidden();
  await button(page, 'Sign out').click();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  await open(page, '/workflows/watched');
  await page.getByLabel('Email address').fill('viewer@example.com');
  await page.getByLabel('Password').fill(owner.password);
  await page.keyboard.press('Enter');
  await node(page, 'ask').click();
  await expect(field(page, 'Model')).toBeDisabled();
  await expect(button(page, 'Run')).toBeHidden();
  expect((await call('GET', '/members')).items.map(({ role }) => role)).toEqual(['owner', 'viewer']);
});
