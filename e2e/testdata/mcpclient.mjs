// Lists and runs workflows with the official SDK, and prints what it got.
// Arguments: the URL of /mcp, or else a command and its arguments.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const transport = command.startsWith("http")
  ? new StreamableHTTPClientTransport(new URL(command), {
      requestInit: { headers: { Authorization: `Bearer ${process.env.AGENTFORGE_API_KEY}` } },
    })
  : new StdioClientTransport({ command, args, env: process.env });

const client = new Client({ name: "e2e", version: "1" });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(transport);

async function call(name, given) {
  const result = await client.callTool({ name, arguments: given });
  const { status, run_id } = result.structuredContent ?? {};
  return status === "queued" || status === "running" ? call("get_run", { run_id }) : result;
}

const { tools } = await client.listTools();
const ran = await call("run_order", { id: 7 });
const refused = await call("run_order", { id: "seven" });
const waiting = await call("run_review", { input: "Is this fine?" });
const fetched = await call("get_run", { run_id: waiting.structuredContent.run_id });
console.log(JSON.stringify({ tools, ran, refused, fetched, errors }));
await client.close();
