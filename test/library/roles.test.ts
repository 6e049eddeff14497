import { expect, test } from 'vitest';
import { localHost, projectFiles } from '../support/local-host.ts';

const role = (body: string): string =>
  `import { defineRole } from 'ordain';\n\nexport default defineRole({\n${body}\n});\n`;

test('a role file in TypeScript is applied and revoked, and its texts are templates', () => {
  const host = localHost({
    'names.ts': `export const names: string[] = ['a', 'b'];`,
    'site.ts': `import { names } from './names.ts';\n${role(`name: 'site', defaults: { greeting: 'hello' },
      state: { file: Object.fromEntries(names.map((name) => ['@/out/' + name, { content: '{{ greeting }}', mode: undefined }])) },`)}`,
  });
  expect(host.change('apply', 'site.ts').code).toBe(0);
  expect(host.read('out/b')).toBe('hello');
  expect([host.change('revoke', 'site').code, host.exists('out')]).toEqual([0, false]);
});

test("a function's goals are final, may hang on facts, and can be required by another role", () => {
  const host = localHost({
    ...projectFiles({ note: { text: "{{ '{{ 1 + 1 }}' }}" }, after: {} }),
    'roles/note/role.ts':
      role(`params: { text: { type: 'string' }, system: { type: 'string', default: '{{ facts.system }}' } },
      state: ({ text, system }) => ({
        file: { '@/note': { content: text + ' on ' + system.toUpperCase() } },
        command: { copy: { run: 'cp @/note @/copy', creates: '@/copy', undo: 'rm -f @/copy', requires: 'file:@/note' } },
      }),`),
    'roles/after/role.yaml': { state: { file: { '@/after': { content: '', requires: 'command:copy' } } } },
  });
  const report = host.change('apply');
  expect(report.code, report.text).toBe(0);
  expect(host.read('copy')).toMatch(/^\{\{ 1 \+ 1 \}\} on [A-Z]+$/);
});

test.each([
  [`name: 'x',\nstate: {\n  file: { '/a': { mdoe: '0644' } },\n},`, 'has no field "mdoe"', 6],
  [`name: 'x',\nstate: () => {\n  throw new Error('no luck');\n},`, 'failed in its "state": no luck', 6],
  [`name: 'x',\nstate: async () => ({}),`, 'state is a Promise', 5],
  [`name: 'x',\nstate: { file: { '/a': { content: () => '' } } },`, 'is a Function', 5],
  [`name: 'x',\nstate: {{`, 'cannot be loaded', 5],
])('a faulty role is refused with its line: %s', (body, message, line) => {
  const { code, problems } = localHost({ 'x.ts': role(body) }).json(['plan', 'x.ts']);
  expect([code, problems]).toMatchObject([
    1,
    [{ message: expect.stringContaining(message), sources: [{ file: 'x.ts', line }] }],
  ]);
});
