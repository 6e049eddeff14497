import { describe, expect, it } from 'vitest';
import { digestOf } from '../../core/contents.ts';
import { MASK, Secrets } from '../../core/secrets.ts';
import { Vault } from '../../project/vault/index.ts';
import { contentOf, declare, goalsOf, loadRole, problemsOf, refusals } from './support.ts';

const SECRET = 'tr0ub4dor';
const vaultPasswords = ['open sesame'];
const encrypt = (text: string): string =>
  new Vault({ passwords: vaultPasswords, secrets: new Secrets() }).encrypt(Buffer.from(text));
const VAULTED = { 'group_vars/all.yml': encrypt(`token: ${SECRET}`) };

describe('secrets', () => {
  it('cover the digests of secret contents, and keys that are derived from a secret', async () => {
    const site = await loadRole(
      `
state:
  doc: {/a: {content: "{{ token | upper }}"}, /b: {template: b.j2}, /c: {source: c.vault}, /open/: {content: open, owner: "{{ token }}"}}
  entry: {e: {text: "x {{ token }}"}}`,
      { ...VAULTED, 'b.j2': '{{ token | length }} long', 'c.vault': encrypt('a whole file') },
      { vaultPasswords },
    );
    const [a, b, c, open, entry] = declare(site).goals;
    expect(contentOf(site, c?.fields.content)).toBe('a whole file');
    expect(
      [a?.fields.content, b?.fields.content, c?.fields.content, entry?.key].map((value) => site.secrets.has(value)),
    ).toEqual([true, true, true, true]);
    expect([open?.key, digestOf('open')].map((value) => site.secrets.has(value))).toEqual([false, false]);
  });

  it('cover x-secret fields and params, and the lines that hold them', async () => {
    const site = await loadRole(
      `
params: {key: {x-secret: true}, pin: {x-secret: true, default: 'it''s mine'}}
state:
  account: {ada: {password: "hunter\\x32"}}
  doc: {/a: {content: "{{ key | b64encode }}"}}`,
      { 'group_vars/all.yml': `ordain_roles: {test: {key: ${SECRET}}}` },
    );
    const { roles, goals } = declare(site);
    expect(roles[0]?.args).toEqual({ key: MASK, pin: MASK });
    expect(JSON.stringify([roles, goals.map(({ source, fieldSources }) => [source, fieldSources])])).not.toMatch(
      /hunter|tr0ub/,
    );
    expect(
      ['hunter2', SECRET, "it's mine", goalsOf(site)['doc:/a']?.fields.content].every((value) =>
        site.secrets.has(value),
      ),
    ).toBe(true);
  });

  it.each([
    `\nstate: {account: {a: {uid: x, password: ${SECRET}}}}`,
    `\nstate: {account: {a: {pasword: ${SECRET}}}}`,
    `\nstate: {account: {a: {uid: x, password: "${SECRET}{{ 1 }}"}}}`,
    '\nstate: {account: {a: {password: 0987654}}}',
    `\nparams: {p: {x-secret: true, typ: x, default: ${SECRET}}}`,
    `\nparams: {p: {x-secret: true, type: integer, default: ${SECRET}}}`,
    '\nstate: {account: {a: {uid: "{{ token }}"}}}',
    '\nstate: {doc: {"{{ token }}": {requires: ["doc:{{ token }}x"], source: "{{ token }}"}}}',
  ])('stay out of the errors of %j', async (body) => {
    expect(JSON.stringify(await problemsOf(loadRole(body, VAULTED, { vaultPasswords })))).not.toMatch(
      /tr0ub4dor|987654/,
    );
  });

  it('do not spread from one password to the rest of its list', async () => {
    const site = await loadRole(
      `
params: {people: {default: "{{ staff }}"}}
defaults: {staff: [{name: alice, password: "{{ token }}"}]}
state: {account: {"{{ item.name }}": {for_each: people, password: "{{ item.password }}"}}}`,
      VAULTED,
      { vaultPasswords },
    );
    expect(declare(site).roles[0]?.args).toEqual({ people: [{ name: 'alice', password: MASK }] });
    expect(goalsOf(site)['account:alice']?.fields.password).toBe(SECRET);
  });

  it('cover the marked parts of an argument', async () => {
    const site = await loadRole('\nparams: {dbs: {items: {properties: {pw: {x-secret: true}}}}}', {
      'group_vars/all.yml': `ordain_roles: {test: {dbs: [{name: shop, pw: ${SECRET}}]}}`,
    });
    const { roles } = declare(site);
    expect(roles[0]?.args).toEqual({ dbs: [{ name: 'shop', pw: MASK }] });
    expect(JSON.stringify(roles)).not.toContain(SECRET);
  });

  it('are refused in an argument vector', async () => {
    const site = loadRole(
      '\nstate: {job: {a: {run: [login, "-p{{ token }}"]}}}\nchecks: {b: [login, "{{ token | b64encode }}"]}',
      VAULTED,
      { vaultPasswords },
    );
    expect(await refusals(site)).toEqual([
      expect.stringContaining('through env'),
      expect.stringContaining('through env'),
    ]);
  });

  it('leave the names of roles in an encrypted file readable', async () => {
    const vars = { 'group_vars/all.yml': encrypt(`ordain_roles: {test: {key: ${SECRET}}}`) };
    const site = await loadRole('\nparams: {key: {}}', vars, { vaultPasswords });
    expect(declare(site).roles).toMatchObject([{ id: 'test', args: { key: MASK } }]);
    expect(site.secrets.has('test')).toBe(false);
  });
});
