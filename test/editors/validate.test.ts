import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { type Problem, type Validation, validateProject } from '../../index.ts';
import { type Files, PROJECT_ROOT, scratch } from '../support/cli.ts';

const PROJECT = { 'ordain.yaml': 'name: a\ninventory: hosts.ini\n', 'hosts.ini': '[web]\nw1.invalid\nw2.invalid\n' };

function validate(files: Files, ...args: string[]): Validation & { code: number | null } {
  const { code, stdout } = scratch({ ...PROJECT, ...files }).run(['validate', '--json', ...args]);
  return { ...JSON.parse(stdout), code };
}

function brief(problems: readonly Problem[]): string[] {
  return problems.map(({ kind, sources: [source] }) => `${kind} ${source?.file}:${source?.line}`).sort();
}

it('renders a role that no host has with the variables of -e', () => {
  const files = { 'roles/spare/role.yaml': 'state: {file: {/a: {mode: "{{ bits }}"}}}\n' };
  expect(validate(files, '-e', 'bits=999').problems).toMatchObject([{ message: '"999" is not a mode.' }]);
});

it('reports the faults of every part at once', () => {
  const { code, problems, unchecked, warnings } = validate({
    'group_vars/web.yml': 'ordain_roles:\n  shop: {port: x, prot: 1}\n  gone: {}\nansible_port: no\nidle: "{{ a"\n',
    'roles/shop/role.yaml': 'params: {port: {type: integer}}\nstate: {lamp: {a: present}}\n',
    'roles/spare/role.yaml': 'roles: {nowhere: {}}\nstate:\n  file:\n    /a: {mode: "999"}\n    /b: {mdoe: x}\n',
    'roles/spare/templates/unused.j2': 'a\n{% if %}\n',
    'roles/spare/templates/logo.png': new Uint8Array([0x89, 0, 0xff]),
    'roles/torn/role.yaml': 'state: [',
    'systems/lamp.yaml': 'system: lamp\nobserv: x\n',
  });
  expect(code).toBe(1);
  expect(problems.map(({ sources: [source] }) => `${source?.file}:${source?.line}`).sort()).toEqual([
    'group_vars/web.yml:2',
    'group_vars/web.yml:2',
    'group_vars/web.yml:3',
    'group_vars/web.yml:4',
    'roles/spare/role.yaml:1',
    'roles/spare/role.yaml:4',
    'roles/spare/role.yaml:5',
    'roles/spare/templates/unused.j2:2',
    'roles/torn/role.yaml:1',
    'systems/lamp.yaml:2',
  ]);
  expect(brief(unchecked)).toEqual(['unknown_system roles/shop/role.yaml:2']);
  expect(brief(warnings)).toEqual(['template_syntax group_vars/web.yml:5']);
});

it('checks the roles even if the inventory is broken', () => {
  const { problems } = validate({ 'hosts.ini': '[web\n', 'roles/a/role.yaml': 'stat: {}\n' });
  expect(problems.map(({ sources }) => sources[0]?.file)).toEqual(['hosts.ini', 'roles/a/role.yaml']);
});

it('reads the variables of groups without hosts, and notices a misspelt group', () => {
  const { problems, warnings } = validate({
    'group_vars/wbe.yml': 'a: 1\n',
    'group_vars/staging.yml': 'a: [\n',
    'group_vars/README': 'Not YAML: [',
  });
  expect(problems.map(({ sources }) => sources[0]?.file)).toEqual(['group_vars/staging.yml']);
  expect(warnings.map(({ hint }) => hint)).toEqual(['Did you mean "web"?']);
});

it('finds a role that requires one which no host has', () => {
  const { problems } = validate({
    'group_vars/all.yml': { ordain_roles: { a: {} } },
    'roles/a/role.yaml': 'rollout: {requires: db}\n',
  });
  expect(brief(problems)).toEqual(['unmet_requirement roles/a/role.yaml:1']);
});

it('finds unknown filters and tests that rendering would reach only with facts', () => {
  const { problems, warnings } = validate({
    'roles/a/role.yaml': `state:
  file:
    /a: {template: a.j2}
    /b: {content: "{{ facts.kernel | uper }}"}
    /c: {content: "{{ 1 | uper }}"}
`,
    'roles/a/templates/a.j2': '{{ facts.kernel is ancient }}\n{% if facts.fips %}{{ 1 | plugin }}{% endif %}\n',
  });
  expect(brief(problems)).toEqual([
    'unknown_filter roles/a/role.yaml:4',
    'unknown_filter roles/a/role.yaml:5',
    'unknown_test roles/a/templates/a.j2:1',
  ]);
  expect(brief(warnings)).toEqual(['unknown_filter roles/a/templates/a.j2:2']);
});

it('finds roles that disagree on a host', () => {
  const role = (content: string): object => ({ state: { file: { '/a': { content } } } });
  const { problems } = validate({
    'group_vars/all.yml': { ordain_roles: { a: {}, b: {} } },
    'roles/a/role.yaml': role('a'),
    'roles/b/role.yaml': role('b'),
  });
  expect(problems.map(({ kind }) => kind)).toEqual(['conflict']);
});

it('finds cycles and conflicts beside goals that wait for facts, unless a priority may settle them', () => {
  const state = `state:
  file:
    /facts: {content: "{{ facts.kernel }}"}
    /a: {requires: ["file:/b"], content: a}
    /b: {requires: ["file:/a"], content: b}
    /c: [{mode: "0600"}, {mode: "0644"}]
  line:
    part: {path: /a, line: x}
`;
  const found = (files: Files): string[] =>
    validate({ 'group_vars/all.yml': { ordain_roles: { a: {} } }, ...files }).problems.map(({ message }) => message);
  expect(found({ 'roles/a/role.yaml': state }).sort()).toEqual([
    expect.stringContaining('disagree on its mode'),
    expect.stringContaining('forms a cycle'),
    expect.stringContaining('edits a part'),
  ]);
  const settled = '[{mode: "0600"}, {mode: "0644"}, {mode: "0640", priority: 1, when: facts.kernel}]';
  expect(found({ 'roles/a/role.yaml': `state: {file: {/c: ${settled}}}` })).toEqual([]);
});

it("passes another tool's template and a guard on a variable, but no refusal that always stands", () => {
  const { problems, warnings, unchecked } = validate({
    'roles/a/role.yaml': `state:
  file:
    /guard: {when: password is not defined, refuse: Set a password.}
    /todo: {refuse: Port this.}
`,
    'roles/a/templates/chart.yaml': '{{ .Values.name }}\n',
  });
  expect([problems, warnings, unchecked].map(brief)).toEqual([
    ['refused roles/a/role.yaml:4'],
    ['template_syntax roles/a/templates/chart.yaml:1'],
    ['unassigned roles/a/role.yaml:3'],
  ]);
});

it('finds a fault in a template of any name that a goal uses', () => {
  const { problems, warnings } = validate({
    'roles/a/role.yaml': 'state: {file: {/a: {when: facts.kernel, template: a.conf}}}\n',
    'roles/a/templates/a.conf': '{% if %}\n',
  });
  expect([brief(problems), warnings]).toEqual([['template_syntax roles/a/templates/a.conf:1'], []]);
});

it('says what needs facts, state, an assignment or a password, and passes', () => {
  const folder = scratch({
    ...PROJECT,
    password: 'open sesame',
    'group_vars/all.yml': { ordain_roles: { a: {} } },
    'roles/a/role.yaml': `state:
  file:
    /facts: {content: "{{ facts.distribution }}"}
    /state: {content: "{{ query('.user.root.shell') }}"}
    /sealed: {template: sealed.j2}
`,
    'roles/a/templates/sealed.j2': '{{ misspelt }}',
    'roles/b/role.yaml': 'params: {port: {}}\nstate: {file: {/b: {content: "{{ from_inventory }}"}}}\n',
  });
  folder.run(['vault', 'encrypt', 'roles/a/templates/sealed.j2', '--vault-password-file', 'password']);
  const { valid, unchecked } = JSON.parse(folder.run(['validate', '--json']).stdout);
  expect([valid, brief(unchecked)]).toEqual([
    true,
    [
      'needs_facts roles/a/role.yaml:3',
      'needs_state roles/a/role.yaml:4',
      'unassigned roles/b/role.yaml:1',
      'unassigned roles/b/role.yaml:2',
      'vault roles/a/templates/sealed.j2:1',
    ],
  ]);
  const text = folder.run(['validate']);
  expect([text.code, text.stdout]).toEqual([
    0,
    expect.stringMatching(/^Not checked:.*No errors in 2 roles and 2 hosts/s),
  ]);
  expect(folder.run(['validate', '--vault-password-file', 'password']).code).toBe(1);
});

it('checks one role file, in a project or outside', () => {
  const text = 'name: r\nparams: {port: {}}\nstate: {file: {/a: {content: "{{ nope }}"}}}\n';
  expect(validate({ 'r.yaml': text, 'roles/torn/role.yaml': '[' }, 'r.yaml').code).toBe(0);
  const { code, stderr } = scratch({ 'r.yaml': text }).run(['validate', 'r.yaml']);
  expect([code, stderr.match(/^error: .*/gm)]).toEqual([1, [expect.stringContaining('nope')]]);
  expect(validate({}, '.').problems[0]?.hint).toContain('That is a project');
  expect(scratch().run(['validate'])).toMatchObject({ code: 1, stderr: expect.stringContaining('ordain init') });
});

const projects = readdirSync(join(PROJECT_ROOT, 'examples'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  /^[^/]+\/ordain\.yaml$/.test(name),
);

it.each(projects)('passes examples/%s', async (name) => {
  expect((await validateProject({ cwd: join(PROJECT_ROOT, 'examples', name, '..') })).problems).toEqual([]);
});
