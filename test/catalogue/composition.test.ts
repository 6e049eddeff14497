import { describe, expect, it } from 'vitest';
import type { Files } from '../support/cli.ts';
import { localHost } from '../support/local-host.ts';

const BANNER = `
system: banner
state:
  properties:
    text: {type: string}
    size: {type: integer, default: 1}
    colour: {type: string}
    token: {type: string, x-secret: true}
`;

const PLAIN = `
system: plain
implements: banner
state:
  file:
    "@/plain/{{ key }}": {template: banner.j2}
    "@/plain/index": {content: "shared\\n"}
checks:
  is written: test -s "@/plain/$key"
`;

const FANCY = `
import { defineSystem, GoalError } from 'ordain';
export default defineSystem({
  system: 'fancy',
  implements: 'banner',
  platform: 'false',
  settings: { properties: { frame: { type: 'string', default: '*' } } },
  compose: ({ key, fields, settings }) => {
    if (fields.size > 9) throw new GoalError('Too large.', { field: 'size' });
    return { state: { file: { ['@/fancy/' + key]: { content: settings.frame + fields.text + (fields.token ?? '') } } } };
  },
});
`;

function host(state: object, files: Files = {}) {
  const local = localHost({
    'systems/banner.yaml': BANNER,
    'systems/plain.yaml': PLAIN,
    'systems/templates/banner.j2': "{{ text }} {{ size }} {{ colour | default('grey') }}",
    ...files,
  });
  const declare = (goals: object): void => local.write({ 'role.yaml': { name: 'signs', state: goals } });
  declare(state);
  const apply = (choice: unknown = null, ...flags: string[]) =>
    local.change(
      'apply',
      'role.yaml',
      '-e',
      JSON.stringify({ colour: 'red', ordain_implementations: { banner: choice } }),
      ...flags,
    );
  return { ...local, declare, apply };
}

const WITH_FANCY = { 'systems/fancy.ts': FANCY };

describe('an implementation that gives goals', () => {
  it('is rendered with the fields and their defaults, and is revoked with the role', () => {
    const local = host({ banner: { a: { text: "{{ '{{ 1 + 1 }}' }}" }, b: { text: 'b', colour: 'blue', size: 2 } } });
    expect(local.apply().status).toBe('changed');
    expect([local.read('plain/a'), local.read('plain/b')]).toEqual(['{{ 1 + 1 }} 1 grey', 'b 2 blue']);
    expect(local.apply().status).toBe('unchanged');
    local.change('revoke', 'signs');
    expect(local.exists('plain')).toBe(false);
  });

  it('sheds its parts without --prune when another is chosen, whatever on_revoke says', () => {
    const local = host(
      { banner: { '{% raw %}{{a{% endraw %}': { text: "{{ '{{ x' }}", on_revoke: 'keep' } } },
      WITH_FANCY,
    );
    local.apply();
    const moved = local.apply({ use: 'fancy', frame: '#' });
    expect([moved.status, moved.undeclared, local.exists('plain')]).toEqual(['changed', [], false]);
    expect(local.read('fancy/{{a')).toBe('#{{ x');
    local.change('revoke', 'signs');
    expect(local.exists('fancy/{{a')).toBe(true);
  });

  it('takes back a resource that is absent, and one that is no longer declared only with --prune', () => {
    const local = host({ banner: { a: { text: 'a' }, b: { text: 'b' } } });
    local.apply();
    local.declare({ banner: { a: 'absent' } });
    local.apply();
    expect(['a', 'b', 'index'].map((name) => local.exists(`plain/${name}`))).toEqual([false, true, true]);
    local.apply(null, '--prune');
    expect(local.exists('plain')).toBe(false);
  });

  it('moves in a saved plan too', () => {
    const local = host({ banner: { a: { text: 'a' } } }, WITH_FANCY);
    local.apply();
    local.json(['plan', 'role.yaml', '-e', '{"ordain_implementations": {"banner": "fancy"}}', '--out', 'saved.json']);
    expect(local.change('apply', '--plan', 'saved.json').status).toBe('changed');
    expect([local.exists('plain'), local.read('fancy/a')]).toEqual([false, '*a']);
  });

  it('is ordered by requires, both ways', () => {
    const local = host({
      file: { '@/a-last': { content: '', requires: ['banner:a'] }, '@/z-first': { content: '' } },
      banner: { a: { text: 'a', requires: ['file:@/z-first'] }, b: { text: 'b', requires: ['banner:a'] } },
    });
    const written: string[] = local.apply().steps.map(({ address }: { address: string }) => address.split('/').at(-1));
    expect(written.filter((name) => ['z-first', 'a', 'a-last'].includes(name))).toEqual(['z-first', 'a', 'a-last']);
    expect(written.indexOf('a')).toBeLessThan(written.indexOf('b'));
  });

  it('merges the goals on one resource first, and keeps a secret field secret', () => {
    const local = host(
      { banner: { a: [{ text: 'low' }, { text: 'high', priority: 1 }, { token: 'hunter2-hunter2' }] } },
      WITH_FANCY,
    );
    const { text } = local.apply('fancy');
    expect(local.read('fancy/a')).toBe('*highhunter2-hunter2');
    expect(text + local.read('.state/ledger')).not.toContain('hunter2');
  });

  it.each([
    ['a disagreement', { a: [{ text: 'x' }, { text: 'y' }] }, {}, 'disagree on \\"text\\"'],
    ['a field that it needs', { a: 'present' }, {}, 'plain gives this for banner:a (role.yaml:'],
    ['a condition', { a: { text: 'x', size: { $min: 2 } } }, {}, 'takes a plain value'],
    [
      'a slip in its file',
      { a: { text: 'x' } },
      { 'systems/plain.yaml': PLAIN.replace('template:', 'templat:') },
      'plain.yaml',
    ],
    [
      'a circle',
      { a: { text: 'x' } },
      { 'systems/plain.yaml': { system: 'p', implements: 'banner', state: { banner: { a: 'present' } } } },
      'depth',
    ],
    [
      'a refusal',
      { a: { text: 'x', size: 10 } },
      { 'systems/z.ts': FANCY.replace("platform: 'false',", '') },
      'Too large',
    ],
  ])('turns down %s', (_, banner, files, words) => {
    const { code, text } = host({ banner }, files).apply();
    expect([code, text]).toEqual([1, expect.stringContaining(words)]);
  });
});
