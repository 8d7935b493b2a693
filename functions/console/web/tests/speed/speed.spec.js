import { button, call, expect, field, node, open, push, runStatus, test } from '../fixtures';

// A benchmark, not a test: it prints figures, and holds none to a limit.

/** Times something, with the longest that the page could not answer meanwhile. */
async function measure(page, name, act) {
  await page.evaluate(() => (window.longest = 0));
  const began = performance.now();
  await act();
  const took = Math.round(performance.now() - began);
  console.log(`figure ${name}: ${took} ms, longest task ${Math.round(await page.evaluate(() => window.longest))} ms`);
}

test.beforeEach(({ page }) =>
  page.addInitScript(() => {
    window.longest = 0;
    new PerformanceObserver(
      (list) => (window.longest = Math.max(window.longest, ...list.getEntries().map((task) => task.duration))),
    ).observe({ type: 'longtask' });
  }),
);

test('10,000 runs', async ({ page }) => {
  await measure(page, '10,000 runs, open the list', async () => {
    await open(page, '/runs');
    await page.getByRole('button', { name: 'Completed 10,000' }).waitFor();
    await page.getByText('Page 1').waitFor();
  });
  const first = await page.locator('tbody a').first().innerText();
  await measure(page, '10,000 runs, next page', async () => {
    await button(page, 'Next').click();
    await page.getByText(first).waitFor({ state: 'detached' });
  });
});

const chain = [...Array(500).keys()].map((n) => `n${n}`);
const shapes = {
  'a map of 1,000': `nodes:\n  in: {type: input}\n  n0: {type: map, items: "{{input.items}}", max_items: 1000, node: {type: transform, mapping: {n: "{{item}}"}}}\n  out: {type: output}\nedges: [in -> n0 -> out]`,
  'twice round 500 nodes': `nodes:\n  in: {type: input}\n${chain.map((id) => `  ${id}: {type: transform, mapping: {n: 1}}\n`).join('')}  redo: {type: retry, max_retries: 1}\n  out: {type: output}\nedges: [in -> ${chain.join(' -> ')} -> redo -> n0, redo.exhausted -> out]`,
};

for (const [name, body] of Object.entries(shapes)) {
  test(name, async ({ page }) => {
    const { version } = await push('long', `limits: {max_node_executions: 1100}\n${body}`);
    const run = await call('POST', '/workflows/long/executions?wait=120', {
      version,
      step: true,
      input: { items: [...Array(1000).keys()] },
    });
    await open(page, `/runs/${run.id}`);
    await node(page, 'in').waitFor();
    await measure(page, `${name}, watch it run`, async () => {
      await button(page, 'Run to the end').click();
      await expect(runStatus(page)).toContainText('Completed');
    });
    await measure(page, `${name}, open the run`, async () => {
      await page.reload();
      await page.getByText(/execution_completed/).waitFor();
    });
    await measure(page, `${name}, show a step`, async () => {
      await page.getByRole('group', { name: 'Steps' }).getByRole('button').nth(3).click();
      await page.getByRole('heading', { name: /^n\d/ }).waitFor();
      await page.getByRole('group', { name: 'Output', exact: true }).waitFor();
    });
    await measure(page, `${name}, move the replay`, async () => {
      await field(page, 'Moment of the run').fill('1000');
      await page.getByText(/^1,000 of/).waitFor();
    });
  });
}
