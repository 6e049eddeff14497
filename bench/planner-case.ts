// Plans one generated host with the built-in systems, and prints what that cost. Run by planner.mjs.
import { bindSystems, compileSystems } from '../core/compile/index.ts';
import type { Goal } from '../core/goal.ts';
import { ABSENT, type Address, type Fields, type Resource, type View } from '../core/state.ts';
import { plan } from '../planner/index.ts';
import { builtInSystems } from '../systems/index.ts';

const FACTS = {
  exists: true,
  system: 'Linux',
  user_mgr: 'shadow',
  user_uid: 0,
  pkg_mgr: 'apt',
  service_mgr: 'systemd',
};
const [shape, size] = [process.argv[2], Number(process.argv[3])];

const host = new Map<string, Map<string, Resource>>();
const goals: Goal[] = [];

function have(system: string, key: string, fields: Fields = {}): void {
  host.set(system, (host.get(system) ?? new Map()).set(key, { exists: true, ...fields }));
}

function want(system: string, key: string, fields: Fields, requires: Address[] = []): Address {
  const source = { file: 'role.yaml', line: goals.length + 1 };
  goals.push({
    system,
    key,
    fields: { exists: true, ...fields },
    inputs: {},
    requires,
    priority: 0,
    role: 'bench',
    source,
  });
  return { system, key };
}

/** Ten unmet goals: a group, a directory, seven files in it, and a service that requires one of them. */
function site(name: string): void {
  const owned = { owner: 'root', group: name };
  want('group', name, {});
  want('file', `/srv/${name}`, { type: 'directory', mode: '0750', ...owned });
  const files = [1, 2, 3, 4, 5, 6, 7].map((number) =>
    want('file', `/srv/${name}/conf/${number}`, { type: 'file', content: `digest${number}`, mode: '0640', ...owned }),
  );
  have('service', name, { running: false, enabled: true, masked: false });
  want('service', name, { running: true }, files.slice(0, 1));
}

have('host', 'self', FACTS);
have('user', 'root', { uid: 0 });
have('tool', 'groupadd');
for (const path of ['/', '/srv']) have('file', path, { type: 'directory' });
if (shape === 'chain') {
  let last: Address[] = [];
  for (let link = size; link > 0; link--) last = [want('file', `/srv/${link}`, { type: 'directory' }, last)];
} else for (let number = 0; number < size / 10; number++) site(`site${number}`);
if (shape === 'impossible') want('file', '/srv/odd', { type: 'file', owner: 'rooot' });

const view: View = {
  get: (system, key) => host.get(system)?.get(key) ?? ABSENT,
  keys: (system) => [...(host.get(system)?.keys() ?? [])],
};
const systems = bindSystems(await compileSystems(builtInSystems.map((definition) => ({ definition }))), FACTS);

globalThis.gc?.();
const before = { memory: process.memoryUsage.rss(), cpu: process.cpuUsage(), time: performance.now() };
const verdict = plan({ systems, view, goals, invariants: [] });
const { user, system } = process.cpuUsage(before.cpu);
console.log(
  JSON.stringify({
    status: verdict.status,
    steps: verdict.status === 'planned' ? verdict.plan.steps.length : 0,
    wall: (performance.now() - before.time) / 1000,
    cpu: (user + system) / 1e6,
    megabytes: (process.resourceUsage().maxRSS * 1024 - before.memory) / 2 ** 20,
  }),
);
