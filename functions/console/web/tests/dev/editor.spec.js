import { button, call, edge, expect, field, inspect, node, open, push, runStatus, test } from '../fixtures';

const commented = `# Sorts tickets.
limits: {max_cost_usd: 0.50}   # per run
nodes:
  ticket: {type: input}
  # The cheap model will do.
  sort:
    type: agent
    model: openai/gpt-4o-mini  # for now
    system_prompt: "Sort it."
  done: {type: output, mapping: "{{upstream.sort.output.text}}"}
edges:
  - ticket -> sort -> done  # the only way
`;

const yaml = (page) => page.getByRole('textbox', { name: 'YAML' });
const saved = async (name, n) => (await call('GET', `/workflows/${name}/versions/${n}`)).definition;

test('the canvas and the YAML stay in step, and comments, undo and unsaved work survive', async ({ page }) => {
  await push('sorter', commented);
  const original = await saved('sorter', 1);
  await open(page, '/workflows/sorter');
  await button(page, 'YAML').click();

  await node(page, 'sort').click();
  await field(page, 'Model').fill('openai/gpt-4.1-mini');
  await field(page, 'Node id').fill('classify');
  await page.keyboard.press('Enter');
  await expect(yaml(page)).toContainText('ticket -> classify -> done  # the only way');
  await inspect(page, 'editor-yaml');

  await yaml(page).getByText('ticket: {type: input}').click();
  await page.keyboard.press('End');
  await page.keyboard.insertText('\n  extra: {type: transform');
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('syntax');
  await expect(node(page, 'classify')).toBeVisible();
  await page.keyboard.insertText('}');
  await expect(node(page, 'extra')).toHaveAccessibleName(/error/);

  await node(page, 'extra').click();
  await page.keyboard.press('Delete');
  await expect(yaml(page)).not.toContainText('extra');
  await page.keyboard.press('Control+z');
  await expect(node(page, 'extra')).toBeVisible();
  await page.keyboard.press('Control+Shift+z');
  await expect(node(page, 'extra')).toBeHidden();

  await page.reload();
  await expect(page.getByText('Unsaved changes')).toBeVisible();
  await push('sorter', `${commented}# Someone else was here.\n`);
  await page.keyboard.press('Control+s');
  await expect(page.getByRole('alert')).toContainText('version 2 of sorter was saved after you began');
  await button(page, 'Save').click();
  await expect(page.getByText('Version 3 · draft')).toBeVisible();
  expect(await saved('sorter', 3)).toBe(original.replace(/\bsort\b/g, 'classify').replace('gpt-4o-mini', 'gpt-4.1-mini'));

  await page.getByRole('tab', { name: 'Versions' }).click();
  await button(page, 'Activate version 1').click();
  await expect(page.getByRole('list', { name: 'Versions' }).getByRole('listitem').last()).toContainText('Active');
  await inspect(page, 'editor-versions');
  await button(page, 'Compare').first().click();
  await expect(page.getByRole('list', { name: 'Changes' })).toContainText('added node classify');
  await inspect(page, 'editor-compare');
  await page.keyboard.press('Escape');
  await page.getByRole('tab', { name: 'ASL' }).click();
  await expect(page.getByRole('textbox', { name: 'ASL' })).toContainText('"Next": "ticket"');
  await inspect(page, 'editor-asl');
  await page.getByRole('tab', { name: 'Endpoint' }).click();
  await inspect(page, 'editor-endpoint');
});

test('a workflow is built by keyboard, with a tool of the registry, and the audit blocks its write', async ({ page }) => {
  const press = async (control) => {
    await control.focus();
    await page.keyboard.press('Enter');
  };
  await open(page, '/');
  await press(button(page, 'New workflow'));
  await field(page, 'Name').fill('payer');
  for (const type of ['Output', 'Tool', 'Router', 'Input']) await press(button(page, type));
  await page.getByLabel('Connect out to').selectOption('router');
  await press(node(page, 'router'));
  await page.getByLabel('Connect first to').selectOption('tool');
  await page.getByLabel('Connect otherwise to').selectOption('output');
  const condition = page.getByRole('group', { name: 'Conditions 1' });
  await field(condition, 'Name').fill('owes');
  await field(condition, 'Expression').fill('input.amount > 0');
  await expect(edge(page, 'router.owes -> tool')).toBeAttached();
  await inspect(page, 'editor-router');
  await press(node(page, 'tool'));
  await field(page, 'Tool').focus();
  // The workspace file does not list this one, so the server itself was asked.
  await expect(page.locator('datalist option[value="shop.charge"]')).toHaveText('shop:write');
  await page.keyboard.type('shop.charge');
  await expect(page.getByText('Arguments: id (optional)')).toBeVisible();
  await press(button(page, 'Add to Input mapping'));
  await field(page, 'Name 1 in Input mapping').fill('id');
  await page.keyboard.press('Tab');
  await page.keyboard.type('{{input.id}}');
  await page.getByLabel('Connect out to').selectOption('output');
  await inspect(page, 'editor-tool');

  await press(button(page, 'Activate'));
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('input -> router.owes -> tool');
  await expect(page.getByText('Version 1 · draft')).toBeVisible();
  expect(await saved('payer', 1)).toContain('    tool: shop.charge\n    input_mapping:\n      id: "{{input.id}}"\n');
  await page.getByRole('tab', { name: 'Settings' }).focus();
  await page.keyboard.press('ArrowRight');
  await expect(page.getByText('It cannot be activated')).toBeVisible();
});

test('a template becomes a workflow with the chosen params, and runs on its script', async ({ page }) => {
  await open(page, '/templates');
  await inspect(page, 'templates');
  await field(page, 'Search').fill('summarizes');
  await page.getByRole('button', { name: /text-summarizer/ }).click();
  await field(page, 'Name of your workflow').fill('digest');
  await field(page, 'Creativity').fill('0.25');
  await inspect(page, 'template-params');
  await button(page, 'Open in the editor').click();
  await button(page, 'Run').click();
  await page.getByLabel('Use scripted replies').check();
  await inspect(page, 'start-a-run');
  await button(page, 'Save and run').click();
  await expect(runStatus(page)).toContainText(/Completed.*Scripted/);
  expect(await saved('digest', 1)).toContain('0.25');
});

test('the 27 nodes of feature-delivery are laid out with none on top of another', async ({ page }) => {
  await open(page, '/templates');
  await page.getByRole('button', { name: /feature-delivery/ }).click();
  await button(page, 'Open in the editor').click();
  await expect(page.locator('.react-flow__node')).toHaveCount(27);
  await node(page, 'plan').click();
  await inspect(page, 'editor-27-nodes');
  await page.getByRole('button', { name: 'Fit View' }).click();
  const boxes = await page.locator('.react-flow__node').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(boxes.filter((a) => boxes.some((b) => overlap(a, b)))).toEqual([]);
  if (process.env.SCREENSHOTS) {
    await page.setViewportSize({ width: 1440, height: 2300 });
    await page.getByRole('button', { name: 'Fit View' }).click();
    await inspect(page, 'editor-27-nodes-whole');
    await page.setViewportSize({ width: 1440, height: 900 });
  }
  await open(page, '/');
  await expect(page.getByRole('table', { name: 'Unsaved workflows' })).toContainText('feature-delivery');
  await inspect(page, 'workflows');
});

test("the builder's draft comes onto the canvas, and the chat goes on", async ({ page }) => {
  await open(page, '/');
  await button(page, 'Describe one').click();
  await field(page, 'Message to the builder').fill('Refund an order');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Saved as version 1')).toBeVisible();
  await expect(node(page, 'pay')).toBeVisible();
  await expect(page).toHaveURL(/\/workflows\/refunds/);
  await inspect(page, 'editor-builder');
  await field(page, 'Message to the builder').fill('When does it pay?');
  await button(page, 'Send').click();
  await expect(page.getByRole('log')).toContainText('It pays once a person has approved.');
});

test('an agent file is drawn as what it stands for, and audited with its cost', async ({ page }) => {
  await call('POST', '/workflows/helper/versions', 'name: helper\nmodel: openai/gpt-4o-mini\nsystem_prompt: Help.\n');
  await open(page, '/workflows/helper');
  await expect(page.locator('.react-flow__node')).toHaveCount(3);
  await page.getByRole('tab', { name: 'Audit' }).click();
  await expect(page.getByRole('list', { name: 'Expected cost by node' })).toContainText('openai/gpt-4o-mini');
  await inspect(page, 'editor-audit');
});

test('emptying and retyping a field loses no node, comment or digit, and a second tab no work', async ({ page, context }) => {
  await push(
    'retyped',
    commented
      .replace('ticket: {type: input}', 'ticket: {type: input}\n  pick: {type: transform, mapping: {id: 10}}')
      .replace('ticket ->', 'ticket -> pick ->'),
  );
  const original = await saved('retyped', 1);
  const retype = async (label, text) => {
    await field(page, label).press('Control+a');
    for (let i = 0; i < 2; i++) await page.keyboard.press('Backspace');
    await page.keyboard.insertText(text);
  };
  const other = await context.newPage();
  await open(other, '/workflows/retyped');
  await node(other, 'done').click();
  await open(page, '/workflows/retyped');
  for (const [id, label, text] of [
    ['sort', 'Model', 'openai/gpt-4.1'],
    ['pick', 'id', '1234567890123456789'],
    ['done', 'Mapping', '{{input}}'],
  ]) {
    await node(page, id).click();
    await retype(label, text);
  }
  await node(other, 'done').press('ArrowRight');
  await expect(button(other, 'Tidy the layout')).toBeEnabled();
  await page.reload();
  await node(page, 'done').click();
  await field(page, 'Node id').fill('end');
  await page.keyboard.press('Control+s');
  await expect(page.getByText('Version 2 · draft')).toBeVisible();
  expect(await saved('retyped', 2)).toBe(
    original
      .replace('gpt-4o-mini', 'gpt-4.1')
      .replace('id: 10', 'id: 1234567890123456789')
      .replace('upstream.sort.output.text', 'input')
      .replaceAll('done', 'end'),
  );
});
