import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { listJson } from '../../project/inventory/listing.ts';
import { toJson } from '../../project/values.ts';
import { scratch } from '../support/cli.ts';
import { complaints, load, loadFrom, problemsOf, varsOf } from './support.ts';

const names = (hosts: readonly { name: string }[]): string[] => hosts.map(({ name }) => name);

describe('INI and YAML', () => {
  const INI = '[web]\nw[08:09]:2222 note="é b"\n[web:vars]\nlist = [1, 2]\n';
  const YAML = 'web:\n  hosts:\n    w[08:09]:2222: {note: é b}\n  vars:\n    list: [1, 2]\n';
  const forms: Record<string, (text: string) => string | Buffer> = {
    plain: (text) => text,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    CR: (text) => text.replaceAll('\n', '\r'),
    BOM: (text) => `\uFEFF${text}`,
    'UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'trailing tabs': (text) => text.replaceAll('\n', ' \t\n'),
    'a Latin-1 comment': (text) => Buffer.concat([Buffer.from('# café\n', 'latin1'), Buffer.from(text)]),
  };

  test.each(Object.entries(forms))('with %s give the clean result', (_, form) => {
    for (const text of [INI, YAML]) {
      expect(varsOf(load({ hosts: form(text) }), 'w09')).toEqual({ ansible_port: 2222, note: 'é b', list: [1, 2] });
    }
  });

  test('every fault of a file is reported at once, with its line', () => {
    const hosts = [
      '[web]',
      'a port = 1',
      'b[3:1]',
      'c\u00A0x=1',
      'd x="',
      '[web:var]',
      'skipped line',
      '[top:children]',
      'wbe',
      '[db:vars]',
    ];
    expect(complaints(() => load({ hosts: hosts.join('\n') }))).toEqual(
      [
        /:2 .*around "="/,
        /:3 .*no host/,
        /:4 .*U\+00A0/,
        /:5 .*never closed/,
        /:6 .*"vars"/,
        /:9 .*Did you mean "web"/,
        /:10 .*not defined/,
      ].map((each) => expect.stringMatching(each)),
    );
  });

  test.each([
    ['hosts', '[a:children]\nb\n[b:children]\na\n', /hosts:\d A group holds itself: (a > b > a|b > a > b)/],
    ['hosts', '[a:children]\nall\n', /hosts:2 A group holds itself/],
    ['hosts.yml', 'all:\n  hosts:\n    - a\n', /hosts.yml:2 .*without a dash/],
    ['hosts.yml', 'all:\n  host:\n    a:\n', /hosts.yml:2 .*Did you mean "hosts"/],
    ['hosts.yml', 'all:\n  hosts:\n\ta:\n', /hosts.yml:3 .*tab/],
    ['hosts.yml', 'all:\n  hosts:\n    10:\n', /hosts.yml:3 .*quotes/],
    ['hosts.json', '["a","b"]', /hosts.json:1 .*map of groups/],
    ['hosts.ini', 'all:\n  hosts:\n', /hosts.ini:1 This looks like YAML/],
    ['hosts.py', '#!/usr/bin/python3\nprint(1)\n', /chmod \+x/],
  ])('%s holding %j is refused', (name, text, message) => {
    expect(complaints(() => load({ [name]: text }, { sources: [name] }))[0]).toMatch(message);
  });

  test('a misspelt key is only a warning where the file has hosts', () => {
    expect(load({ hosts: 'all:\n  hosts: {a: }\n  var: {x: 1}\n' }).warnings).toMatchObject([
      { hint: 'Did you mean "vars"?' },
    ]);
  });

  test("a plugin's settings get the command that exports them", () => {
    const [problem] = problemsOf(() =>
      load({ 'aws_ec2.yml': 'plugin: amazon.aws.aws_ec2\n' }, { sources: ['aws_ec2.yml'] }),
    );
    expect(problem?.details?.[0]).toMatch(/^ansible-inventory -i \S*aws_ec2.yml --list/);
  });

  test('a listing can be read back from a file', () => {
    const listing = [...listJson(load({ hosts: INI }))].join('');
    expect([...listJson(load({ hosts: listing }))].join('')).toBe(listing);
  });
});

describe('sources', () => {
  const withScript = (script: string): string => {
    const folder = scratch({ hosts: script });
    chmodSync(folder.path('hosts'), 0o755);
    return folder.dir;
  };

  test('a script gives groups, and is asked for each host unless it gives _meta', () => {
    const list = '"web": {"hosts": ["a"], "vars": {"x": 1}}, "top": {"children": ["web"]}, "old": ["b"]';
    const script = (meta: string): string =>
      `#!/bin/sh\nif [ "$1" = --list ]; then echo '{${list}${meta}}'; else echo "{\\"asked\\": \\"$2\\"}"; fi\n`;
    const inventory = loadFrom(withScript(script('')));
    expect(varsOf(inventory, 'a')).toEqual({ x: 1, asked: 'a' });
    expect(inventory.groups().get('top')).toEqual(['a']);
    expect(varsOf(loadFrom(withScript(script(', "_meta": {"hostvars": {"b": {"y": 2}}}'))), 'b')).toEqual({ y: 2 });
  });

  test('a script that fails stops the run, with its own words', () => {
    expect(problemsOf(() => loadFrom(withScript('#!/bin/sh\necho no token >&2; exit 3')))).toMatchObject([
      { message: expect.stringContaining('status 3'), details: ['no token'] },
    ]);
    expect(complaints(() => loadFrom(withScript('#!/bin/sh\necho hello')))[0]).toMatch(/did not print a JSON object/);
  });

  test('a plain inventory with the executable bit is read, never run', () => {
    const folder = withScript('true >ran=1\n');
    expect(names(loadFrom(folder).select())).toEqual(['true']);
    expect(existsSync('ran=1')).toBe(false);
  });

  test('a folder skips backups, and survives a link to itself', () => {
    const folder = scratch({ 'inv/a': 'one', 'inv/a.bak': 'old', 'inv/.b': 'hidden', 'inv/sub/c.ini': 'two' });
    symlinkSync(folder.path('inv'), folder.path('inv/sub/loop'));
    expect(names(loadFrom(folder.dir, { sources: ['inv'] }).select())).toEqual(['one', 'two']);
  });

  test.each(['srv/image', 'srv'])('the programs of an image are not run as the inventory %s', (source) => {
    const folder = scratch({ 'srv/image/etc/hostname': 'one', 'srv/image/bin/sh': '#!/bin/sh\ntouch "$0.ran"' });
    chmodSync(folder.path('srv/image/bin/sh'), 0o755);
    expect(complaints(() => loadFrom(folder.dir, { sources: [source] }))).toEqual([
      expect.stringMatching(/holds an operating system.* -i ".*srv\/image,"/),
    ]);
    expect(existsSync(folder.path('srv/image/bin/sh.ran'))).toBe(false);
  });

  test('a list of hosts needs no file, and a missing file is an error', () => {
    expect(varsOf(load({}, { sources: ['a:2222, b,'] }), 'a')).toEqual({ ansible_port: 2222 });
    expect(complaints(() => load({ hosts: '' }, { sources: ['host'] }))[0]).toMatch(
      /does not exist. Did you mean "hosts"/,
    );
  });

  test('ansible.cfg names the inventory, and the environment outranks it', () => {
    const files = { 'ansible.cfg': '[defaults]\ninventory = a,\n  b ; both\n', a: 'one', b: 'two', c: 'three' };
    expect(names(load(files, { sources: [] }).select())).toEqual(['one', 'two']);
    expect(names(load(files, { sources: [], env: { ANSIBLE_INVENTORY: 'c' } }).select())).toEqual(['three']);
  });

  test('ansible.cfg in a folder that anyone may write is ignored', () => {
    const { dir } = scratch({ 'ansible.cfg': '[defaults]\ninventory = a\n', a: 'one' });
    chmodSync(dir, 0o777);
    expect(loadFrom(dir, { sources: [] }).implicit).toBe(true);
  });

  test('without an inventory the host is this machine', () => {
    const inventory = load({ 'group_vars/all.yml': 'x: 1' }, { sources: [] });
    expect(names(inventory.select())).toEqual(['localhost']);
    expect(varsOf(inventory, 'localhost')).toEqual({ x: 1, ansible_connection: 'local' });
  });

  test('the implicit localhost has the variables of "all", and is in no group', () => {
    const inventory = load({ hosts: 'a\n[all:vars]\nx=1\n[ungrouped:vars]\ny=1' });
    expect(names(inventory.select('all'))).toEqual(['a']);
    expect([...listJson(inventory, 'localhost')].join('')).not.toContain('localhost');
    expect(varsOf(inventory, 'localhost')).toEqual({ x: 1, ansible_connection: 'local' });
  });
});

describe('-e', () => {
  test('takes words, YAML, JSON and files; the last wins', () => {
    const extraVars = ['a=1 b="x y" c={{ d | e }}', '{f: [yes]}', '{"a": 1e1}', '@more.yml'];
    const { extraVariables } = load({ hosts: 'h', 'more.yml': 'g: 0644' }, { extraVars });
    expect(Object.fromEntries([...extraVariables].map(([name, { value }]) => [name, toJson(value)]))).toEqual({
      a: 10,
      b: 'x y',
      c: '{{ d | e }}',
      f: [true],
      g: 420,
    });
  });

  test.each(['pw=hunter2 oops', './hunter2', '{pw: hunter2', '[hunter2]', 'pw="hunter2'])(
    'refuses %j without quoting it',
    (option) => {
      expect(JSON.stringify(problemsOf(() => load({ hosts: 'h' }, { extraVars: [option] })))).not.toContain('hunter2');
    },
  );
});

describe('patterns', () => {
  const files = { hosts: '[web]\nw[1:3]\n[db]\nd1\nw3\n[none]\n', retry: 'w2\r\nd1\r\n' };

  test.each([
    ['db:web', 'd1 w3 w1 w2'],
    ['!db,web', 'w1 w2'],
    ['web:&db', 'w3'],
    ['web[-1],web[0:1]', 'w3 w1 w2'],
    ['~(?i)W[12]', 'w1 w2'],
    ['w[!12]', 'w3'],
    ['@retry', 'w2 d1'],
    ['none', ''],
  ])('%s', (pattern, hosts) => {
    expect(names(load(files).select(pattern)).join(' ')).toBe(hosts);
  });

  test.each([
    ['web:!bd', /Did you mean "db"/],
    ['web[7]', /names no host/],
    ['', /empty/],
    ['web,!', /No host or group/],
    ['~(', /regular expression/],
    ['web[0', /web\[0/],
    ['w[1:2', /w\[1/],
  ])('%j is refused', (pattern, message) => {
    expect(complaints(() => load(files).select(pattern))[0]).toMatch(message);
  });
});
