import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { localHost } from '../support/local-host.ts';

const NOTE = {
  system: 'note',
  state: { properties: {} },
  actions: {
    add: {
      params: { name: {} },
      pre: { note: { $name: { exists: false } } },
      post: { note: { $name: { exists: true } } },
    },
    drop: {
      params: { name: {} },
      pre: { note: { $name: { exists: true } } },
      post: { note: { $name: { exists: false } } },
    },
  },
};

/** Keeps each note as a file in the folder that the shell word names. */
function keeping(system: string, folder: string, rest: object = {}): object {
  const list = `for name do [ ! -e ${folder}/"$name" ] || printf '"%s": {},' "$name"; done`;
  return {
    system,
    implements: 'note',
    observe: `printf '{'; ${list}; printf '"-": null}'`,
    actions: { add: { run: `touch ${folder}/"$name"` }, drop: { run: `rm -f ${folder}/"$name"` } },
    ...rest,
  };
}

const SETTINGS = {
  required: ['folder'],
  properties: { folder: { type: 'string' }, token: { type: 'string', 'x-secret': true } },
};
const REMOTE = { use: 'remote', folder: '@/far', token: 'hunter2-hunter2' };

function host(state: object = { note: { a: 'present' } }) {
  const local = localHost({
    'systems/note.yaml': NOTE,
    'systems/plain.yaml': keeping('plain', '@/near'),
    'systems/remote.yaml': keeping('remote', '"$setting_folder"', { platform: 'false', settings: SETTINGS }),
    'role.yaml': { name: 'notes', state },
    'near/.keep': '',
    'far/.keep': '',
  });
  const choose = (note: unknown): void =>
    local.write({
      'hosts.yml': { all: { hosts: { localhost: { ansible_connection: 'local', ordain_implementations: { note } } } } },
    });
  choose(null);
  return {
    ...local,
    choose,
    apply: () => local.change('apply', 'role.yaml', '-i', 'hosts.yml', '-l', 'localhost'),
    run: (...args: string[]) => local.change(...args, '-i', 'hosts.yml', '-l', 'localhost'),
  };
}

describe('choosing an implementation', () => {
  it('outranks the facts, hands on the settings, and keeps a secret one out of the ledger', () => {
    const local = host();
    local.choose(REMOTE);
    expect(local.apply().status).toBe('changed');
    expect([local.exists('far/a'), local.exists('near/a')]).toEqual([true, false]);
    expect(local.read('.state/ledger')).not.toContain(REMOTE.token);
    expect(local.apply().status).toBe('unchanged');
  });

  it.each([['revoke', 'notes'], ['undo']])('%s goes through the one that made the claim', (...command) => {
    const local = host();
    local.write({ 'near/a': 'not ours' });
    local.choose(REMOTE);
    local.apply();
    local.choose('plain');
    expect(local.run(...command).status).toBe('changed');
    expect([local.exists('far/a'), local.exists('near/a')]).toEqual([false, true]);
  });

  it('undoes a revocation through the one that it used', () => {
    const local = host();
    local.choose(REMOTE);
    local.apply();
    local.choose(null);
    local.run('revoke', 'notes');
    expect(local.run('undo').status).toBe('changed');
    expect([local.exists('far/a'), local.exists('near/a')]).toEqual([true, false]);
    local.run('revoke', 'notes');
    expect(local.exists('far/a')).toBe(false);
  });

  it('recovers through the one that the journal names', () => {
    const local = host();
    const jammed = { add: { run: 'touch @/far/a; false', undo: 'test ! -e @/jam; rm -f @/far/a' }, drop: { run: ':' } };
    const remote = keeping('remote', '"$setting_folder"', { platform: 'false', settings: SETTINGS, actions: jammed });
    local.write({ 'systems/remote.yaml': remote, jam: '', 'near/a': 'not ours' });
    local.choose(REMOTE);
    expect(local.apply().status).toBe('damaged');
    local.choose('plain');
    rmSync(local.folder.path('jam'));
    const { code, restored } = local.run('recover');
    expect([code, restored, local.exists('far/a'), local.exists('near/a')]).toEqual([0, ['note:a'], false, true]);
  });

  it("revokes through a role's own implementation of a built-in system, when its file has gone", () => {
    const local = host({ tool: { 'ordain-note': 'present' } });
    const setting = (exists: boolean, run: string): object => ({
      params: { name: {} },
      post: { tool: { $name: { exists } } },
      run,
    });
    const actions = { add: setting(true, 'touch @/near/"$name"'), drop: setting(false, 'rm -f @/near/"$name"') };
    local.write({ 'systems/own.yaml': keeping('own', '@/near', { implements: 'tool', actions }) });
    expect(local.apply().status).toBe('changed');
    rmSync(local.folder.path('systems'), { recursive: true });
    expect([local.run('revoke', 'notes').status, local.exists('near/ordain-note')]).toEqual(['changed', false]);
  });

  it('refuses to apply through another, unless that one replaces it', () => {
    const local = host();
    local.apply();
    local.choose(REMOTE);
    const refused = local.apply();
    expect(refused.code).toBe(3);
    expect(refused.text).toContain('made through plain, and now remote is chosen');
    local.choose({ ...REMOTE, folder: '@/near', replaces: 'plain' });
    expect(local.apply().code).toBe(0);
    local.choose({ ...REMOTE, folder: '@/near' });
    expect(local.apply().status).toBe('unchanged');
  });

  it.each([
    ['remot', 'Did you mean \\"remote\\"'],
    [{ use: 'remote' }, 'folder'],
    [{ ...REMOTE, tokn: 'hunter3-hunter3' }, 'tokn'],
    [{ folder: '/x' }, 'lacks \\"use\\"'],
    ['{{ ansible_os_family }}', 'cannot read'],
  ])('turns down %j', (choice, words) => {
    const local = host();
    local.choose(choice);
    const { code, text } = local.apply();
    expect(code).toBe(1);
    expect(text).toContain(words);
    expect(text).toContain('hosts.yml');
    expect(text).not.toContain('hunter');
  });
});

it('does not run a system where its only_on fails', () => {
  const local = host({ other: { a: 'present' } });
  local.write({
    'systems/other.yaml': { system: 'other', only_on: '.system == "Plan 9"', observe: 'touch @/ran; echo {}' },
  });
  const { code, text } = local.apply();
  expect([code, local.exists('ran')]).toEqual([3, false]);
  expect(text).toContain('Plan 9');
});

describe('a missing tool', () => {
  it.each([
    [
      'an action',
      {
        ...NOTE,
        actions: {
          add: { ...NOTE.actions.add, pre: { tool: { 'no-such-tool': { exists: true } } } },
          drop: NOTE.actions.drop,
        },
      },
    ],
    ['an observer', { ...NOTE, needs: { tool: { 'no-such-tool': { exists: true } } } }],
  ])('of %s is named, and nothing is done', (_, note) => {
    const local = host({
      note: { a: 'present' },
      file: { '@/made': { content: '' } },
      tool: { 'no-such-tool|sh': 'present' },
    });
    local.write({ 'systems/note.yaml': note });
    const { code, problems } = local.apply();
    expect(code).toBe(3);
    expect(problems).toHaveLength(1);
    expect(problems[0].hint).toContain('Install no-such-tool on the host');
    expect(local.exists('made')).toBe(false);
  });
});
