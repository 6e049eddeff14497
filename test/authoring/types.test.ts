import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, type Scratch, scratch } from '../support/cli.ts';
import { expectRun } from './support.ts';

const GUIDE = readFileSync(join(PROJECT_ROOT, 'docs/writing-systems.md'), 'utf8');

const TSCONFIG = {
  extends: join(PROJECT_ROOT, 'tsconfig.json'),
  compilerOptions: {
    paths: { ordain: [join(PROJECT_ROOT, 'index.ts')] },
    typeRoots: [join(PROJECT_ROOT, 'node_modules/@types')],
  },
  include: ['**/*.ts', join(PROJECT_ROOT, 'core/shell-files.d.ts')],
};

/** The compiler's messages about the folder's own files, by `file:line`. */
function compile(folder: Scratch): Map<string, string> {
  const tsc = join(PROJECT_ROOT, 'node_modules/.bin/tsc');
  const { stdout, stderr } = spawnSync(tsc, ['--pretty', 'false', '--noErrorTruncation'], {
    cwd: folder.dir,
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  const messages = new Map<string, string>();
  for (const message of stdout.split(/^(?=\S)/m).filter((each) => !each.startsWith('..') && each)) {
    const place = message.replace(/^(.*?)\((\d+),.*/s, '$1:$2');
    messages.set(place, `${messages.get(place) ?? ''}${message.replaceAll('\\"', '"')}`);
  }
  return messages;
}

const PRELUDE = `import { defineRole, defineSystem, Unknown } from 'ordain';
const state = { properties: { port: { type: 'integer' }, version: { type: 'string' }, level: { enum: ['low', 'high'] }, tags: { type: 'array', items: { type: 'string' }, 'x-set': true }, how: { type: 'string', 'x-input': true } } } as const;
const params = { name: { type: 'string' }, port: { type: 'integer' }, fast: { type: 'boolean', 'x-optional': true } } as const;
`;

const system = (keys: string): string => `defineSystem({ system: 'app', state, ${keys} });`;
const action = (keys: string): string => system(`actions: { move: { params, ${keys} } }`);

const SOUND = [
  action(
    `let: { unit: '.x', loud: (args) => args.name.toUpperCase() }, pre: { app: { $name: { port: { $not: '$port' }, level: { $in: ['low'] }, tags: ['a', '$name'], version: null } }, service: { $unit: { running: true } } }, post: { app: { $name: { port: '$port', version: '$loud', tags: { $with: ['b'] } } } }, run: ({ args, before }) => args.port.toFixed() + before.version?.trim()`,
  ),
  action(
    `let: { loud: (args) => args.name.toUpperCase() }, post: { app: { $loud: { exists: false, version: '$$5' } } }`,
  ),
  system(
    `normalize: ({ key, fields }) => ({ key, fields: { ...fields, how: fields.how?.trim() ?? 'x' } }), needs: { package: { app: { exists: true } } }`,
  ),
  system(
    `observe: { script: ({ keys, inputs }) => keys.map((key) => inputs(key).how).join(), *parse(output) { yield ['a', { port: output.length, $detail: 1 }]; yield ['b', new Unknown('no')]; yield ['c', { version: 'x' }]; } }`,
  ),
  system(
    `observe: { script: () => '', parse: (output) => Object.entries<{ port: number }>(JSON.parse(output.toString())) }, queries: { a: '1', b: { jq: '1', run: 'x', parse: (text) => text.trim() } }`,
  ),
  system(
    `runs_on: 'controller', observe: async ({ keys }) => ({ a: { port: keys.length } }), actions: { move: { params, run: async ({ args, signal }) => { signal.throwIfAborted(); args.port.toFixed(); } } }`,
  ),
  `defineSystem({ system: 'runit', implements: 'service', actions: { stop: { run: ({ args, before }) => args.name.trim() + before.running } } });`,
  `defineSystem({ system: 'more', extends: 'pump', actions: { prime: { params, post: { pump: { $name: { litres: '$port' } } } } } });`,
  `defineRole({ state: { pump: { a: { litres: 1, when: 'x' }, b: 'absent', c: { litres: '{{ n }}' } } } });`,
  `export const given: Ordain.Roles['garden'] = { beds: ['a'] }, args: Ordain.Actions['pump.set'] = { name: 'a', litres: 2 };`,
];

const SLIPS: readonly (readonly [code: string, message: string])[] = [
  [action(`post: { app: { $name: { prot: 1 } } }`), 'app has no field "prot"'],
  [action(`post: { app: { $name: { how: 'x' } } }`), 'app has no field "how"'],
  [action(`post: { app: { $name: { port: '80' } } }`), "not assignable to type 'number'"],
  [action(`pre: { app: { $name: { level: { $in: ['lo'] } } } }`), '"lo"'],
  [action(`pre: { app: { $name: { port: { $nto: 1 } } } }`), 'There is no operator $nto'],
  [action(`post: { app: { $name: { version: '$nmae' } } }`), 'There is no parameter $nmae'],
  [action(`post: { app: { $nmae: { port: 1 } } }`), 'There is no parameter $nmae'],
  [action(`post: { app: { $name: { version: '$fast' } } }`), '$fast is of another type'],
  [action(`pre: { servise: { a: { running: true } } }`), 'There is no system "servise"'],
  [action(`pre: { service: { a: { runing: true } } }`), 'service has no field "runing"'],
  [action(`pre: { pump: { a: { liters: 1 } } }`), 'pump has no field "liters"'],
  [action(`rnu: 'x'`), 'An action has no key "rnu"'],
  [action('run: ({ args }) => args.nmae'), "'nmae' does not exist"],
  [action('run: ({ args }) => args.fast.toString()'), "possibly 'undefined'"],
  [action('run: ({ before }) => String(before.prot)'), "'prot' does not exist"],
  [action("run: async () => 'x'"), 'Promise'],
  [system(`observe: { script: () => '', parse: () => [['a', { prot: 1, version: 'x' }]] }`), 'unknown field "prot"'],
  [
    system(`observe: { script: () => '', *parse() { yield ['a', { port: 'x' }]; } }`),
    "not assignable to type 'number'",
  ],
  [system('normalize: ({ key, fields }) => ({ key, fields: { ...fields, prot: 1 } })'), 'unknown field "prot"'],
  [system(`obsrve: 'x'`), "Did you mean to write 'observe'"],
  [
    `defineSystem({ system: 'runit', implements: 'service', actions: { stop: { run: ({ args }) => args.nmae } } });`,
    'nmae',
  ],
  [`defineRole({ state: { pump: { a: { liters: 1 } } } });`, 'liters'],
  [`export const lacking: Ordain.Roles['garden'] = { hose: 'long' };`, "'beds' is missing"],
];

test('a mistyped field fails to compile, and what is sound, scaffolded or in the guide compiles', () => {
  const set = { params: { name: { type: 'string' }, litres: { type: 'integer' } } };
  const size = { $ref: '#/$defs/size', description: 'Ends a */ comment.' };
  const $defs = { size: { type: 'object', properties: { 'in-let': { type: ['number', 'null'] }, rest: size } } };
  const folder = scratch({
    'tsconfig.json': TSCONFIG,
    'ordain.yaml': 'name: typed\n',
    'systems/pump.yaml': {
      system: 'pump',
      state: { $defs, properties: { litres: { type: 'integer' }, size } },
      actions: { set },
    },
    'systems/more.yaml': { system: 'more', extends: 'service', actions: { poke: set } },
    'roles/garden/role.yaml': {
      params: { beds: { type: 'array', items: { enum: ['a', 'b'] } }, hose: { default: 'x' } },
    },
    'guide.ts': /```ts\n(import \{ defineSystem, GoalError.*?)```/s.exec(GUIDE)?.[1] ?? 'missing',
    'sound.ts': PRELUDE + SOUND.join('\n'),
    'slips.ts': PRELUDE + SLIPS.map(([code]) => code).join('\n'),
  });
  expectRun(folder, ['new', 'system', 'my-flag', '--ts'], 0);
  expectRun(folder, ['new', 'role', 'hello', '--ts'], 0);
  expectRun(folder, ['types'], 0);
  const expected = SLIPS.map(([, message], index) => [`slips.ts:${index + 4}`, expect.stringContaining(message)]);
  expect(Object.fromEntries(compile(folder))).toEqual(Object.fromEntries(expected));
});

test('types --check fails on a stale file, and types overwrites only its own', () => {
  const folder = scratch({ 'ordain.yaml': 'name: typed\n', 'mine.ts': 'export {};\n' });
  expectRun(folder, ['types'], 0);
  expectRun(folder, ['types', '--check'], 0);
  expectRun(folder.write({ 'systems/a.yaml': 'system: a' }), ['types', '--check'], 1);
  expectRun(folder, ['types', '--out', 'mine.ts'], 1);
  expect(folder.read('mine.ts')).toBe('export {};\n');
});

test.each([
  ['yaml', []],
  ['ts', ['--ts']],
])('what "new" writes in %s passes verify and applies, and is not written over', (ending, flags) => {
  const folder = scratch();
  const files = [`systems/my-flag.${ending}`, `roles/hello/role.${ending}`] as const;
  expectRun(folder, ['new', 'system', 'my-flag', ...flags], 0);
  expectRun(folder, ['new', 'role', 'hello', ...flags], 0);
  for (const file of files) folder.write({ [file]: folder.read(file).replaceAll('/tmp/', `${folder.dir}/`) });
  expectRun(folder, ['verify', files[0], '--yes'], 0);
  expectRun(folder, ['apply', files[1], '--yes'], 0);
  expect(folder.read('ordain-hello.txt')).toContain('hello');
  expect(expectRun(folder, ['new', 'system', 'my-flag'], 1).text).toContain('exists already');
});

test.each([
  ['system', 'file', 'extends: file'],
  ['system', 'My App', 'cannot name a system'],
  ['role', '../up', 'cannot name a role'],
])('new %s %s is refused', (kind, name, message) => {
  expect(expectRun(scratch(), ['new', kind, name], 1).text).toContain(message);
});
