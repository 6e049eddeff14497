import { expect, test } from 'vitest';
import { Secrets } from '../../core/secrets.ts';
import { toJson } from '../../project/values.ts';
import { Vault } from '../../project/vault/index.ts';
import { scratch } from '../support/cli.ts';
import { problemOf, SOURCE, VAULT_PASSWORD, Workbench } from './harness.ts';

const PASSWORD = 'hunter2{{zq}}{#xk';

function bench(): Workbench {
  const vault = new Vault({ passwords: [VAULT_PASSWORD], secrets: new Secrets() });
  const encrypt = (text: string): string => vault.encrypt(Buffer.from(text));
  const inline = `!vault |\n${encrypt(PASSWORD).replace(/^/gm, '      ')}`;
  const folder = scratch({
    'vars.yml': `plain: visible\npassword: ${inline}\nurl: 'db://{{ password }}'\ndb:\n  user: app\n  password: ${inline}\n`,
    'vault.yml': encrypt("tokens: {hunter2key: '{{ plain }}-token'}\n"),
    'files/key.pem': encrypt('hunter2 key\n'),
    'templates/sealed.j2': encrypt('hunter2 {{ hunter2name }}\n'),
  });
  return new Workbench(folder, { extraVars: ['@vars.yml', '@vault.yml'] });
}

test('an inline vault value is text, and a vault file holds templates', () => {
  expect(bench().text('{{ password }} {{ tokens.hunter2key }}')).toBe(`${PASSWORD} visible-token`);
});

test.each([
  'password | b64encode',
  'url | upper',
  "db.password | hash('sha256')",
  'hostvars.web1.password[::-1]',
  "lookup('vars', 'url') | urlencode",
  "lookup('file', 'key.pem') | b64encode",
  'db | to_json | b64encode',
  "lookup('pipe', 'echo ' ~ password | quote ~ ' | tr a-z A-Z')",
])('%s is secret, and masked', (expression) => {
  const workbench = bench();
  const { value = null, secret } = workbench.scope().evaluate(expression, SOURCE);
  expect(secret).toBe(true);
  expect(workbench.secrets.mask(`<${toJson(value)}>`)).toBe('<********>');
});

test('what only stands beside a secret is not secret', () => {
  const workbench = bench();
  expect(workbench.scope().evaluate('db.user', SOURCE).secret).toBe(false);
  expect(workbench.scope().render(['{{ url }}', '{{ plain }}'], () => SOURCE).secret).toBe(true);
  expect(workbench.secrets.mask('visible app')).toBe('visible app');
});

test.each([
  '{}[derived]',
  '[].index(derived)',
  "derived | regex_replace(derived ~ '(', '')",
  "'a' | regex_replace('a', '\\\\g<' ~ derived ~ '>')",
  "('a: [' ~ derived) | from_yaml",
  "('a: *' ~ derived) | from_yaml",
  'derived | from_json',
  'derived | human_to_bytes',
  'derived | to_datetime',
  "derived is version('1', version_type='semver')",
  "('{' ~ derived ~ '}').format()",
  "('%(' ~ derived ~ ')s') % {}",
  "'a' | hash(derived)",
  '[1] | map(derived)',
  'nope | mandatory(derived)',
  'undef(derived)',
  'dict(a=1).get(1, **{derived: 1})',
  'lookup(derived)',
  "lookup('file', derived)",
  "lookup('vars', derived)",
  "lookup('pipe', 'echo ' ~ derived ~ ' >&2; false')",
  "lookup('inventory_hostnames', derived)",
  'tokens.hunter2kez',
  "lookup('template', 'sealed.j2')",
])('the error of %s shows nothing derived from the secret', (expression) => {
  const problem = problemOf(() => bench().text(`{% set derived = password[:7] | upper %}{{ ${expression} }}`));
  const fromFiles = problem.sources.filter(({ file }) => !file.includes('case-'));
  expect(JSON.stringify({ ...problem, sources: fromFiles })).not.toMatch(/hunter2/i);
});
