import { acceptInvitation, button, call, edge, expect, field, inspect, node, runStatus, server, signedOut as test } from '../fixtures';

test('a new user draws a workflow, runs it, approves it, reads its cost, and forks it', async ({ page }) => {
  const canvas = page.locator('.react-flow__pane');
  const details = page.getByRole('complementary');
  const findings = page.getByRole('region', { name: 'Findings' });
  const drop = (type, y) => button(page.getByRole('group', { name: 'Add a node' }), type).dragTo(canvas, { targetPosition: { x: 400, y } });
  const connect = async (from, port, to) => {
    await node(page, from).locator(`[data-handleid="${port}"]`).dragTo(node(page, to).locator('.target'));
    await expect(edge(page, `${from}.${port} -> ${to}`)).toBeAttached();
  };
  const rename = async (id) => {
    await field(page, 'Node id').fill(id);
    await page.keyboard.press('Enter');
  };

  await test.step('create an account', async () => {
    await page.goto(`${server}/`);
    await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
    await inspect(page, 'sign-in');
    await acceptInvitation(page, process.env.CONSOLE_INVITATION);
    await expect(page.getByText('No workflows yet')).toBeVisible();
  });

  await test.step('drag nodes onto the canvas, and configure each', async () => {
    await button(page, 'New workflow').click();
    await field(page, 'Name').fill('reply');
    await drop('Input', 60);
    await button(page, 'Add a field').click();
    await field(page, 'Name of field 1').fill('question');
    await page.keyboard.press('Enter');
    await page.getByLabel('Required').check();
    await drop('Agent', 170);
    await rename('draft');
    await field(page, 'Model').fill('openai/gpt-4o-mini');
    await field(page, 'System prompt').fill('Politely answer.');
    await page.getByLabel('Insert a value into Prompt').selectOption('input.question');
    await drop('Approval', 300);
    await rename('review');
    await drop('Output', 430);
    await connect('input', 'out', 'draft');
    await connect('draft', 'out', 'review');
  });

  await test.step('validation fails, and then passes', async () => {
    await button(page, 'Validate').click();
    await expect(findings).toContainText(/\d errors?/);
    await expect(node(page, 'output')).toHaveAccessibleName(/error/);
    await inspect(page, 'editor-invalid');
    await connect('review', 'approved', 'output');
    await button(page, 'Validate').click();
    await expect(findings.getByText('Valid', { exact: true })).toBeVisible();
  });

  await test.step('run it, and approve', async () => {
    await button(page, 'Run').click();
    await field(page, 'Question').fill('Where is my parcel?');
    await button(page, 'Save and run').click();
    await expect(runStatus(page)).toContainText('Awaiting approval');
    await expect(node(page, 'draft')).toHaveAccessibleName(/Completed/);
    await expect(node(page, 'review')).toHaveAccessibleName(/Waiting/);
    await expect(details.getByRole('group', { name: 'For review' })).toContainText('We are <b>sorry</b> about the delay.');
    await button(details, 'Approve').click();
    await expect(runStatus(page)).toContainText('Completed');
  });

  await test.step('read the result and its cost', async () => {
    await expect(details.getByRole('group', { name: 'Output' })).toContainText('about the delay');
    await expect(page.getByRole('group', { name: 'Steps' }).getByRole('listitem')).toHaveCount(4);
    await page.getByRole('tab', { name: 'Cost' }).click();
    await expect(page.getByRole('list', { name: 'Cost by node' })).toHaveText(/draft\$0\.000211,000 in, 100 out/);
  });

  await test.step('fork it with a changed prompt', async () => {
    const first = page.url().split('/').at(-1);
    await node(page, 'draft').click();
    await expect(details.getByRole('group', { name: 'Input' })).toContainText('Where is my parcel?');
    await button(page, 'Fork from here').click();
    await page.getByRole('link', { name: 'change the workflow first' }).click();
    await field(page, 'System prompt').fill('Briefly answer.');
    await button(page, 'Save and fork').click();
    await expect(node(page, 'input')).toContainText('Reused');
    await button(details, 'Approve').click();
    await expect(details.getByRole('group', { name: 'Output' })).toContainText('Sorry.');
    expect(await call('GET', `/executions/${page.url().split('/').at(-1)}`)).toMatchObject({
      version: 2,
      forked_from: { run: first, from: 'draft' },
    });
  });

  await test.step('activate it, and get its endpoint', async () => {
    await page.getByRole('link', { name: 'reply' }).click();
    await button(page, 'Activate').click();
    await expect(page.getByText('Version 2 · active')).toBeVisible();
    await page.reload();
    await page.getByRole('tab', { name: 'Endpoint' }).click();
    await expect(details).toContainText(`curl '${server}/workflows/reply/executions?wait=25'`);
    await expect(details).toContainText(`-d '{"input":{"question":"..."}}'`);
  });
});
