import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { type Files, type Run, type Scratch, scratch } from '../support/cli.ts';

function applying(role: string, files: Files = {}): { folder: Scratch; apply(...flags: string[]): Run } {
  const folder = scratch({ 'role.yaml': `name: sample\n${role}`, ...files });
  return {
    folder,
    apply: (...flags) => folder.run(['apply', 'role.yaml', '--yes', '-e', `top=${folder.dir}`, ...flags]),
  };
}

describe("a role's vars", () => {
  it('outrank the inventory, give way to -e and let, and see the entries before them', () => {
    const { folder, apply } = applying(
      `vars:
  - file: [missing.yml, "{{ 'plain' }}.yml"]
  - {file: plain.yml, into: all}
  - {file: missing.yml, optional: true}
  - set: {a: "{{ a }}+set", c: set, d: set}
  - {when: a == 'file', set: {a: wrong}}
  - {for_each: [1, 2], set: {sum: "{{ sum | default(0) + item }}", "n{{ item }}": "{{ item }}"}}
state:
  file:
    "{{ top }}/out": {let: {d: let}, content: "{{ [a, late, c, d, sum, n2, all.a] | join(' ') }}"}`,
      { 'vars/plain.yml': 'a: file\nlate: "{{ a }}!"\n', 'group_vars/all.yml': 'a: inventory\n' },
    );
    expect(apply('-e', 'c=extra').code).toBe(0);
    expect(folder.read('out')).toBe('file+set file+set! extra let 3 2 file');
  });

  it('do not let a condition that fails hide the names of other entries', () => {
    const { folder, apply } = applying(
      `vars: [{when: nothing.much, file: plain.yml}]\nstate: {file: {"{{ top }}/out": {content: "{{ a | default(1) }}."}}}`,
      { 'vars/plain.yml': 'b: 2\n' },
    );
    expect(apply().code).toBe(0);
    expect(folder.read('out')).toBe('1.');
  });

  it('may give a loop a list that hangs on what the run itself writes', () => {
    const { folder, apply } = applying(
      `vars: [{when: "query('.file[$path]', path=top ~ '/first').mode.startswith('0')", file: plain.yml}]
state: {file: {"{{ top }}/first": {content: ""}, "{{ top }}/{{ item }}": {for_each: names, content: made}}}`,
      { 'vars/plain.yml': 'names: [second]\n' },
    );
    expect(apply()).toMatchObject({ code: 0 });
    expect(folder.read('second')).toBe('made');
  });

  it('report their faults with the line', () => {
    expect(applying('vars:\n  - {port: 80}').apply().text).toMatch(/either "set" or "file"[\s\S]*role\.yaml:3/);
    const { apply } = applying('vars:\n  - file: gone.yml\nstate: {file: {"{{ x }}": absent}}');
    expect(apply().text).toMatch(/no file "gone.yml"[\s\S]*role\.yaml:3/);
  });
});

describe('a goal', () => {
  it('is watched by its known_as, through nested loops, and not where it is switched off', () => {
    const { folder, apply } = applying(`state:
  file:
    "{{ top }}/{{ a }}{{ b }}": {for_each: {a: [1, 2], b: "range(a)"}, content: "{{ text }}", known_as: all}
    "{{ top }}/off": {when: false, content: "", known_as: "off"}
  command:
    count: {run: 'echo >> "$top/count"', env: {top: "{{ top }}"}, watch: ["file:all", "file:off"], requires: "file:off"}`);
    for (const text of ['a', 'a', 'b']) expect(apply('-e', `text=${text}`).code).toBe(0);
    expect(['10', '20', '21', 'count'].map((name) => folder.read(name))).toEqual(['b', 'b', 'b', '\n\n']);
  });

  it('refuses the host where it says so', () => {
    const { folder, apply } = applying(`state:
  file: {"{{ top }}/out": {content: ""}}
  command: {big: {when: size | int > 5, refuse: "{{ size }} is too much.\\nTake less."}}`);
    expect(apply('-e', 'size=6')).toMatchObject({
      code: 1,
      text: expect.stringMatching(/6 is too much[\s\S]*Take less/),
    });
    expect(existsSync(folder.path('out'))).toBe(false);
    expect(apply('-e', 'size=5').code).toBe(0);
  });

  it("reads a script's output, errors and status", () => {
    const { folder, apply } = applying(`vars:
  - let: {script: {run: 'echo "$word"; echo b; echo status=9 >&2; exit 3', env: {word: "a'$(x)"}}}
    set: {seen: "{{ query('.output[$key]', key=script | to_json) }}"}
state: {file: {"{{ top }}/out": {content: "{{ [seen.stdout_lines, seen.stderr, seen.rc] | to_json }}"}}}`);
    expect(apply().code).toBe(0);
    expect(JSON.parse(folder.read('out'))).toEqual([["a'$(x)", 'b'], 'status=9', 3]);
  });
});
