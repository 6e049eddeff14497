import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { expect, test } from 'vitest';
import { ORDAIN, type Scratch, scratch } from '../support/cli.ts';

/** Runs before the command, and at its end writes down which heavy packages it loaded. */
const PROBE = `
  const loaded = new Set();
  process.on('worker', () => loaded.add('jq-web'));
  process.on('exit', () => {
    for (const path of Object.keys(require.cache)) loaded.add(/node_modules.(ajv(?=.dist.core)|jiti)/.exec(path)?.[1]);
    require('node:fs').writeFileSync('loaded.json', JSON.stringify([...loaded].filter(Boolean).sort()));
  });`;

function loadedBy(folder: Scratch, args: string[], code = 0): string[] {
  const run = folder.write({ 'probe.cjs': PROBE }).run(args, { env: { NODE_OPTIONS: '--require ./probe.cjs' } });
  expect(run.code, run.text).toBe(code);
  return JSON.parse(folder.read('loaded.json'));
}

function withRole(port: object, mode: unknown = '0640'): Scratch {
  const folder = scratch();
  const file = folder.path('out/site.conf');
  return folder.write({
    'role.yaml': {
      name: 'site',
      params: { port, tier: { enum: ['test', 'live'], default: 'test' } },
      state: {
        file: { [file]: { content: 'port {{ port }}\n', mode } },
        line: { tier: { path: folder.path('tiers'), line: 'tier={{ tier }}', match: '^tier=', create: true } },
        command: { mark: { run: `touch '${folder.path('mark')}'`, creates: folder.path('mark') } },
      },
      always: { 'no link': `.file["${file}"].type != "link"` },
    },
  });
}

const PORT = { type: 'integer', minimum: 1, default: 8080 };

test("a run with built-in systems and plain parameters loads none of ajv's compiler, jq-web and jiti", () => {
  expect(loadedBy(withRole(PORT), ['apply', 'role.yaml', '--yes'])).toEqual([]);
});

test('nor does one that refuses a field, since the built-in schemas are precompiled', () => {
  expect(loadedBy(withRole(PORT, 640), ['plan', 'role.yaml'], 1)).toEqual([]);
});

test('each is loaded when it is needed', () => {
  expect(loadedBy(withRole({ ...PORT, multipleOf: 10 }), ['plan', 'role.yaml'])).toEqual(['ajv']);
  expect(loadedBy(scratch(), ['query', '[limit(2; 1, 2, 3)]'])).toEqual(['jq-web']);
});

test('the Node that built the command accepts its bytecode', () => {
  const caches = readdirSync(dirname(ORDAIN), { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.cache'),
  );
  expect(caches.length).toBeGreaterThan(10);
  for (const cache of caches.map((name) => join(dirname(ORDAIN), name))) {
    const script = new Script(readFileSync(cache.replace(/\.cache$/, ''), 'utf8'), { cachedData: readFileSync(cache) });
    expect(script.cachedDataRejected, cache).toBe(false);
  }
});

test('a Node that refuses the bytecode runs the command all the same', () => {
  const run = withRole(PORT).run(['plan', 'role.yaml'], { env: { NODE_OPTIONS: '--max-old-space-size=777' } });
  expect(run.code, run.text).toBe(0);
});
