import { describe, expect, it } from 'vitest';
import { scratch } from '../support/cli.ts';

const LAMP = {
  system: 'lamp',
  description: 'A lamp.',
  state: { properties: { lit: { type: 'boolean' } } },
  queries: { lit: '[.lamp[] | select(.lit)]' },
  actions: {
    light: {
      params: { name: {} },
      pre: { tool: { lampctl: { exists: true } } },
      post: { lamp: { $name: { lit: true } } },
    },
  },
};
const LAMP_FILES = {
  'systems/lamp.yaml': LAMP,
  'systems/bsd.yaml': {
    system: 'bsd',
    implements: 'lamp',
    platform: '.system == "FreeBSD"',
    observe: 'echo {}',
    actions: { light: { run: ':' } },
  },
  'systems/mac.yaml': { system: 'mac', implements: 'lamp', platform: '.system == "Darwin"', observe: 'echo {}' },
};

describe('ordain systems', () => {
  it("describes the built-in systems and a folder's own", () => {
    const folder = scratch(LAMP_FILES);
    const { systems } = JSON.parse(folder.run(['systems', '--json']).stdout);
    expect(systems.file.state.properties.mode).toBeDefined();
    expect(systems.package.platforms).toMatchObject({ debian: 'apt', fedora: 'dnf', macos: false });
    expect(systems.lamp).toMatchObject({ state: LAMP.state, platforms: { debian: false, freebsd: 'bsd' } });
    expect(folder.run(['systems']).stdout).toMatch(/^lamp +A lamp\. +\[bsd, mac\] +systems\/lamp\.yaml/m);
    const { stdout } = folder.run(['systems', 'lamp']);
    for (const words of ['light(name)', 'lamp:$name {lit: true}', 'lamp.lit', '.system == "FreeBSD"'])
      expect(stdout).toContain(words);
  });

  it('suggests a name', () => {
    expect(scratch().run(['systems', 'servise'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"service"'),
    });
  });
});

describe('ordain why --platform', () => {
  const ask = (state: object, platform: string, ...flags: string[]) => {
    const folder = scratch({ ...LAMP_FILES, 'role.yaml': { name: 'trial', state } });
    // The host is never contacted, so it needs no address that exists.
    const run = folder.run([
      'why',
      'role.yaml',
      '--platform',
      platform,
      '-i',
      'web.invalid,',
      '-l',
      'all',
      '--json',
      ...flags,
    ]);
    return { code: run.code, text: run.text, ...JSON.parse(run.stdout).hosts?.['web.invalid'] };
  };
  const FILES = {
    file: {
      '/etc/motd': { content: '{{ ansible_distribution }} at {{ ansible_default_ipv4.address }}', mode: '0644' },
    },
    line: { hosts: { path: '/etc/hosts', line: '127.0.0.1 shop' } },
    command: { seed: { run: 'true', check: 'true' } },
  };

  it.each(['busybox', 'macos', 'freebsd'])('finds files, lines and commands supported on %s', (platform) => {
    expect(ask(FILES, platform)).toMatchObject({ code: 0, supported: true, problems: [] });
  });

  it('names each system that is lacking, and decides `when` by the platform', () => {
    const state = {
      package: { tree: 'present' },
      service: { cron: { running: true, when: 'ansible_system == "Linux"' } },
    };
    const lacking = (platform: string): string[] =>
      ask(state, platform).problems.flatMap(({ goals }: { goals: string[] }) => goals);
    expect(['rhel', 'busybox', 'macos'].map(lacking)).toEqual([[], ['package:tree', 'service:cron'], ['package:tree']]);
  });

  it('knows what can only be observed there, and what is for Linux alone', () => {
    const state = {
      file: { '/srv/a': { content: '', owner: 'www' } },
      user: { ada: 'present' },
      locale: { 'de_DE.UTF-8': 'present' },
    };
    expect(ask(state, 'macos').problems.flatMap(({ goals }: { goals: string[] }) => goals)).toEqual([
      'user:ada',
      'locale:de_DE.UTF-8',
    ]);
  });

  it('names the tools, and an action that lacks a body', () => {
    const state = { lamp: { hall: { lit: true } } };
    expect(ask(state, 'freebsd')).toMatchObject({
      code: 0,
      goals: [{ implementation: 'bsd', prerequisites: ['tool:lampctl'] }],
    });
    expect(ask(state, 'macos')).toMatchObject({ code: 3, text: expect.stringContaining('mac cannot set') });
  });

  it("follows the inventory's choice into an implementation's parts", () => {
    const state = { web_server: { shop: { root: '/srv' } } };
    const { code, goals } = ask(state, 'ubuntu', '-e', '{"ordain_implementations": {"web_server": "apache"}}');
    expect(code).toBe(0);
    expect(goals).toContainEqual(
      expect.objectContaining({ address: 'package:apache2', partOf: 'web_server:shop (apache)' }),
    );
    expect(ask(state, 'alpine').code).toBe(3);
    expect(ask(state, 'fedora', '-e', '{"ordain_implementations": {"web_server": "apache"}}').code).toBe(3);
  });

  it('lists the platforms for one that it does not know', () => {
    expect(ask(FILES, 'windows')).toMatchObject({ code: 1, text: expect.stringContaining('freebsd') });
  });
});

it('a system that no implementation suits says where each is used, also one that follows another system', () => {
  const abstract = (system: string) => ({ system, state: { properties: {} } });
  const folder = scratch({
    'role.yaml': { name: 'r', state: { lamp: { hall: 'present' }, bulb: { hall: 'present' } } },
    'systems/lamp.yaml': abstract('lamp'),
    'systems/bulb.yaml': abstract('bulb'),
    'systems/lamp-gas.yaml': { system: 'gas', implements: 'lamp', platform: '.system == "Other"', observe: 'echo {}' },
    'systems/bulb-gas.yaml': { system: 'gas', implements: 'bulb', follows: 'lamp', observe: 'echo {}' },
  });
  const { text } = folder.run(['plan', 'role.yaml']);
  expect(text).toContain('gas (systems/lamp-gas.yaml:2), where `.system == "Other"`');
  expect(text).toContain('gas (systems/bulb-gas.yaml:2), wherever `lamp` has `gas`');
});
