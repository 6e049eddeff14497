import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { localHost } from '../support/local-host.ts';

const RESOURCES = join(import.meta.dirname, 'resources');
const MANIFEST = 'systems/note.dsc.resource.json';
const SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  required: ['name'],
  properties: {
    name: { type: 'string' },
    text: { $ref: '#/$defs/text' },
    tags: { type: 'array', items: { type: 'string', format: 'hostname' } },
    _exist: { $ref: 'https://localhost/exist.json' },
  },
  $defs: { text: { type: 'string', maxLength: 40 } },
};

function operation(verb: string, input: string, more: { args?: unknown[]; [key: string]: unknown } = {}) {
  const last = input === 'argument' ? [{ jsonInputArg: '--input', mandatory: true }] : [];
  const args = [`${RESOURCES}/note.mjs`, '@/notes', verb, ...(more.args ?? []), ...last];
  return { executable: process.execPath, ...(input !== 'argument' && { input }), ...more, args };
}

function noteHost(input = 'stdin', changes = {}) {
  const operations = Object.fromEntries(['get', 'set', 'delete'].map((verb) => [verb, operation(verb, input)]));
  const manifest = { type: 'Test.Ordain/Note', version: '1.0.0', schema: { embedded: SCHEMA }, ...operations };
  const host = localHost({
    [MANIFEST]: { ...manifest, exitCodes: { 7: 'Access denied' }, ...changes },
    'notes/old': { name: 'old', text: 'Before', tags: ['kept'] },
    'notes/gone': { name: 'gone', text: 'bye' },
  });
  const run = (command: string, note: object, rest = {}) => {
    host.write({ 'role.yaml': { name: 'notes', state: { note }, ...rest } });
    return command === 'apply' ? host.change(command, 'role.yaml') : host.json([command, 'role.yaml']);
  };
  const notes = () => ['old', 'new', 'gone'].map((name) => JSON.parse(host.read(`notes/${name}`) ?? 'null'));
  return { ...host, run, notes };
}

const GOALS = { old: { text: `it's "$HOME"` }, new: { text: 'fresh', tags: ['b', 'a'] }, gone: 'absent' };
const FAILING = { checks: { never: { run: 'exit 1' } } };

test.each([
  ['stdin', {}],
  ['env', { set: operation('set', 'env', { handlesExist: true, return: 'state' }), delete: undefined }],
  ['argument', { set: operation('set', 'argument', { args: ['--diff'], return: 'stateAndDiff' }) }],
])('a manifest with its input in %s is rolled back, applied and revoked', (input, changes) => {
  const host = noteHost(input, changes);
  const before = host.notes();
  const failed = host.run('apply', GOALS, FAILING);
  expect([failed.code, host.notes()], failed.text).toEqual([4, before]);
  expect(host.run('apply', GOALS).code).toBe(0);
  expect(host.notes()).toEqual([
    { name: 'old', text: `it's "$HOME"`, tags: ['kept'] },
    { name: 'new', text: 'fresh', tags: ['a', 'b'] },
    null,
  ]);
  expect(host.run('check', GOALS).code).toBe(0);
  expect([host.change('revoke', 'notes').kept, host.notes()]).toEqual([[], before]);
});

test.each([
  ['state', []],
  ['stateAndDiff', ['--diff']],
])("the resource's own test decides, when it returns %s", (form, args) => {
  const host = noteHost('stdin', { test: operation('test', 'stdin', { return: form, args }) });
  expect(host.run('check', { old: { text: 'BEFORE' } }).code).toBe(0);
  expect(host.read('notes/.calls')).toBe('get\ntest\n');
  const applied = host.run('apply', { old: { text: 'after' } });
  expect([applied.code, host.notes()[0].text], applied.text).toEqual([0, 'after']);
  expect([host.change('revoke', 'notes').kept, host.notes()[0].text]).toEqual([[], 'Before']);
});

test('an undo that does not restore is noticed', () => {
  const { code, text } = noteHost().run('apply', { old: { text: 'stuck' } }, FAILING);
  expect([code, text]).toEqual([5, expect.stringContaining('note:old is not as it was found')]);
});

test("an exit code is told in the manifest's words", () => {
  const host = noteHost();
  expect(host.run('plan', { locked: 'present' }).text).toContain('exited with 7 (Access denied): that is not allowed');
  const { code, text } = host.run('apply', { old: { text: 'forbidden' } });
  expect([code, text]).toEqual([4, expect.stringContaining('set of Test.Ordain/Note exited with 7 (Access denied)')]);
});

test('a missing executable is named at planning', () => {
  const host = noteHost('stdin', { set: { executable: 'no-such-resource', input: 'stdin' } });
  const { code, text } = host.run('apply', { new: { text: 'x' } });
  expect([code, text]).toEqual([3, expect.stringContaining('no-such-resource')]);
});

test('one role brings the executable and uses it', () => {
  const own = { executable: 'note', input: 'stdin' };
  const host = noteHost('stdin', { get: { ...own, args: ['get'] }, set: { ...own, args: ['set'] } });
  host.write({
    'systems/note.yaml': {
      dsc: { manifest: 'note.dsc.resource.json', directory: '@/bin' },
      needs: { file: { '@/bin/note': { exists: true } } },
    },
  });
  const content = `#!/bin/sh\nexec ${process.execPath} ${RESOURCES}/note.mjs @/notes "$@"\n`;
  host.write({
    'role.yaml': {
      name: 'both',
      state: { file: { '@/bin/note': { content, mode: '0755' } }, note: { new: { text: 'x' } } },
    },
  });
  const report = host.change('apply', 'role.yaml');
  expect([report.code, host.notes()[1]?.text], report.text).toEqual([0, 'x']);
});

test('several properties can be the key', () => {
  const host = noteHost();
  host.write({ 'systems/note.yaml': { dsc: { manifest: 'note.dsc.resource.json', key: ['name', 'text'] } } });
  expect(host.run('apply', { mine: { name: 'new', text: 'x' } }).code).toBe(0);
  expect(host.notes()[1]).toEqual({ name: 'new', text: 'x' });
});

/** A resource in sh, whose instance is the file `dial`. It says that there is none as text. */
function dialHost(required = ['name'], settings?: object) {
  const call = (script: string) => ({ executable: 'sh', input: 'env', args: ['-c', script] });
  const properties = {
    name: { type: 'string', pattern: '^[a-z0-9]+$' },
    level: { type: 'integer', maximum: 10 },
    ID: { type: 'string', writeOnly: true },
    _name: { type: 'string', readOnly: true },
  };
  const manifest = {
    type: 'Test.Ordain/Dial',
    version: '1.0.0',
    get: call(`cat "@/dial-$name" 2>/dev/null || echo '{"_exist": "false"}'`),
    set: call(`echo "{\\"_name\\": \\"$ID\\", \\"level\\": $(printenv level || echo null)}" >"@/dial-$name"`),
    delete: call('rm "@/dial-$name"'),
    schema: { embedded: { required, properties } },
  };
  const list = { resources: [{ type: 'Test.Ordain/Other', kind: 'adapter' }, manifest] };
  const host = localHost(
    settings
      ? {
          'systems/all.dsc.manifests.json': list,
          'systems/dial.yaml': { dsc: { manifest: 'all.dsc.manifests.json', ...settings } },
        }
      : { 'systems/dial.dsc.resource.json': manifest },
  );
  const apply = (dial: object, rest = {}) => {
    host.write({ 'role.yaml': { name: 'dials', state: { dial }, ...rest } });
    return host.change('apply', 'role.yaml');
  };
  return { ...host, apply, dial: () => JSON.parse(host.read('dial-a') ?? 'null') };
}

test('its actions take its properties, with their types, so that run, undo and verify work', () => {
  const host = dialHost();
  const made = host.apply({ a: { ID: 'x' } });
  expect([made.code, host.dial()], made.text).toEqual([0, { _name: 'x', level: null }]);
  expect([host.apply({ a: { ID: 'x', level: 3 } }, FAILING).code, host.dial().level]).toEqual([4, null]);
  host.write({ 'dial-a': { level: 1 } });
  expect([host.change('run', 'dial.set', 'name=a', 'level=7').code, host.dial().level]).toEqual([0, 7]);
  expect([host.change('undo').code, host.dial().level]).toEqual([0, 1]);
  expect(host.apply({ 'a/b': 'present' })).toMatchObject({ code: 1, text: expect.stringContaining('The key is') });
  const report = host.change('verify', 'dial', '--strict');
  expect(report.code, report.text).toBe(0);
});

test('a required property that is state is not taken for a part of the key', () => {
  const guessing = dialHost(['name', 'level']);
  guessing.write({ 'dial-a': { level: 1 } });
  const { code, text } = guessing.apply({ mine: { name: 'a', level: 2 } });
  expect([code, text]).toEqual([3, expect.stringContaining('key: [PROPERTY]')]);
  const told = dialHost(['name', 'level'], { type: 'Test.Ordain/Dial', key: 'name' });
  expect([told.apply({ a: { level: 2 } }).code, told.dial().level]).toEqual([0, 2]);
  expect([told.apply({ a: 'absent' }).code, told.dial()]).toEqual([0, null]);
});

test('a list of manifests asks which is meant', () => {
  const { code, text } = dialHost(['name'], {}).apply({});
  expect([code, text]).toEqual([1, expect.stringContaining('It has: Test.Ordain/Other, Test.Ordain/Dial')]);
});

test('one whose name is taken gets one error', () => {
  expect(noteHost('stdin', { type: 'Test.Ordain/Service' }).run('plan', {}).problems).toMatchObject([
    { kind: 'duplicate_system' },
  ]);
});

describe('is turned down, with the place', () => {
  const wrapped = (settings: object) => ({ dsc: { manifest: 'note.dsc.resource.json', ...settings } });
  test.each([
    ['a value that the schema refuses', {}, undefined, { text: 'x'.repeat(41) }, /text.*40.*role\.yaml:\d/s],
    ['a manifest without get', { get: undefined }, undefined, {}, /"get".*note\.dsc\.resource\.json:1/s],
    ['an adapter', { kind: 'adapter' }, undefined, {}, /kind "adapter".*note\.dsc\.resource\.json:\d/s],
    [
      'a schema by command',
      { schema: { command: { executable: 'note', args: ['schema'] } } },
      undefined,
      {},
      /"note schema"/,
    ],
    [
      'a faulty schema',
      { schema: { embedded: { properties: { text: { maxLength: '4' } } } } },
      undefined,
      {},
      /schema of "text".*maxLength/,
    ],
    ['an unknown key property', {}, wrapped({ key: 'nam' }), {}, /no property "nam".*note\.yaml:4.*name/s],
    [
      'a secret in an argument',
      { set: operation('set', 'argument') },
      wrapped({ secret: ['text'] }),
      {},
      /as an argument/,
    ],
  ])('%s', (_, changes, wrapper, goal, said) => {
    const host = noteHost('stdin', changes);
    if (wrapper) host.write({ 'systems/note.yaml': wrapper });
    expect(host.run('plan', { new: goal })).toMatchObject({ code: 1, text: expect.stringMatching(said) });
  });

  test('a vaulted value in an argument', () => {
    const host = noteHost('argument');
    const role = { name: 'notes', state: { note: { new: { text: '{{ token }}' } } } };
    host.write({ 'role.yaml': role, 'vars.yml': 'token: QXZJ123\n', password: 'pw' });
    host.folder.run(['vault', 'encrypt', 'vars.yml', '--vault-password-file', 'password']);
    const { text } = host.folder.run(['plan', 'role.yaml', '-e', '@vars.yml', '--vault-password-file', 'password']);
    expect(text).toContain("would be in a program's arguments");
  });
});

const PWSH = process.env.ORDAIN_PWSH;

test.skipIf(!PWSH)('a resource in PowerShell (it needs pwsh in ORDAIN_PWSH)', { timeout: 300_000 }, () => {
  const call = (verb: string) => ({
    executable: PWSH,
    input: 'stdin',
    args: ['-NoProfile', '-File', './greeting.ps1', verb],
  });
  const properties = { path: { type: 'string' }, words: { type: 'string' } };
  const host = localHost({
    'systems/greeting.yaml': { dsc: { manifest: 'greeting.dsc.resource.yaml', directory: RESOURCES } },
    'systems/greeting.dsc.resource.yaml': {
      type: 'Test.Ordain/Greeting',
      version: '1.0.0',
      ...{ get: call('get'), set: call('set'), delete: call('delete') },
      schema: { embedded: { required: ['path'], properties } },
    },
    'role.yaml': { name: 'hello', state: { greeting: { '@/old': { words: 'héllo' }, '@/new': { words: 'hi' } } } },
    old: 'before',
  });
  const env = { HOME: host.folder.dir, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const report = host.json(['apply', 'role.yaml', '--yes'], { env });
  expect([report.code, host.read('old'), host.read('new')], report.text).toEqual([0, 'héllo', 'hi']);
  expect(host.json(['revoke', 'hello', '--yes'], { env }).code).toBe(0);
  expect([host.read('old'), host.read('new')]).toEqual(['before', undefined]);
});
