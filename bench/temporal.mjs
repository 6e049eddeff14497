// node bench/temporal.mjs [HOSTS]: how large the histories of a rollout grow. The server, the command and the workflow
// are real. The activities answer at once, with as many sealed bytes as a small role's, and reach no host.
// ORDAIN_TEMPORAL names the `temporal` program.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createJiti } from 'jiti';

const count = Number(process.argv[2] ?? 5000);
const dist = resolve(fileURLToPath(new URL('..', import.meta.url)), process.env.ORDAIN_DIST ?? 'dist');
const jiti = createJiti(import.meta.url);
const { CODEC, SANDBOX } = await jiti.import('../runtime/temporal/sdk.ts');
const { bareReport, queueOf } = await jiti.import('../runtime/temporal/protocol.ts');

const folder = mkdtempSync(join(tmpdir(), 'ordain-bench-'));
mkdirSync(join(folder, 'roles/app'), { recursive: true });
writeFileSync(join(folder, 'ordain.yaml'), 'name: bench\ninventory: hosts.ini\n');
writeFileSync(join(folder, 'hosts.ini'), `web[1:${count}].example.org ordain_roles="{'app': {}}"\n`);
writeFileSync(join(folder, 'roles/app/role.yaml'), 'state: {}\n');

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
probe.close();
const address = `127.0.0.1:${port}`;
const flags = ['--headless', '--ip', '127.0.0.1', '--port', port, '--log-level', 'never'];
const server = spawn(process.env.ORDAIN_TEMPORAL ?? 'temporal', ['server', 'start-dev', ...flags], { stdio: 'ignore' });

const tidings = (bytes) => randomBytes(bytes).toString('base64');
const planOf = (name) => ({
  summary: {
    ...{ name, work: 'steps', delegates: [], standings: [], irreversible: [] },
    roles: [{ name: 'app', part: 'applied', changes: true }],
  },
  report: bareReport('planned'),
  fingerprint: randomBytes(8).toString('hex'),
});
const activities = {
  plan: async ({ hosts }) => ({ value: hosts.map(planOf), tidings: tidings(200 * hosts.length) }),
  run: async () => ({ value: { report: { ...bareReport('changed'), transaction: '1' } }, tidings: tidings(1000) }),
};

try {
  const client = new Client({ connection: await Connection.connect({ address, connectTimeout: '2 minutes' }) });
  Runtime.install({ logger: new DefaultLogger('WARN') });
  const common = { connection: await NativeConnection.connect({ address }), dataConverter: { payloadCodecs: [CODEC] } };
  const steering = await Worker.create({
    ...common,
    ...SANDBOX,
    taskQueue: queueOf('bench'),
    workflowsPath: join(dist, 'workflow.js'),
  });
  const site = await Worker.create({ ...common, taskQueue: queueOf('bench', 'default'), activities });
  await steering.runUntil(() => site.runUntil(() => measure(client)));
} finally {
  server.kill();
  rmSync(folder, { recursive: true });
}
process.exit();

async function measure(client) {
  const args = ['apply', '--temporal', address, '-f', '200', '--serial', '10%', '--yes', '--json'];
  const began = Date.now();
  const command = spawn(process.execPath, [join(dist, 'ordain.js'), ...args], { cwd: folder });
  const [output, log] = await Promise.all([text(command.stdout), text(command.stderr)]);
  const changed = Object.values(JSON.parse(output).hosts).filter(({ status }) => status === 'changed').length;
  console.log(`${changed} of ${count} hosts changed in ${Math.round((Date.now() - began) / 1000)} s`);
  const workflowId = /workflow (\S+)\./.exec(log)?.[1];
  const runs = [];
  for (let runId; runId !== ''; ) {
    const handle = client.workflow.getHandle(workflowId, runId);
    const { historyLength, historySize } = await handle.describe();
    const first = { namespace: 'default', execution: { workflowId, runId }, maximumPageSize: 1 };
    const { history } = await client.workflowService.getWorkflowExecutionHistory(first);
    const start = history.events[0].workflowExecutionStartedEventAttributes;
    runs.push({ events: historyLength, bytes: historySize, state: start.input.payloads[0].data.length });
    runId = start.continuedExecutionRunId;
  }
  const most = (what) => Math.max(...runs.map((run) => run[what]));
  console.log(`${runs.length} runs; at most ${most('events')} events, ${most('bytes')} bytes of history,`);
  console.log(`and ${most('state')} bytes of state handed over`);
}
