import { describe, expect, it } from 'vitest';
import { declare, load, loadRole, problemsOf, refusals } from './support.ts';

const goal = (system: string, text: string): string => `\nstate:\n  ${system}:\n    ${text}`;

describe('a broken role', () => {
  it('is told the very line of text that no host can be sent', async () => {
    const [only] = await refusals(loadRole(goal('job', 'a:\n      watch:\n        - doc:/a\n        - "doc:/b\\0"')));
    expect(only).toMatch(/^role.yaml:7 .*NUL/);
  });

  it('reports every fault at once, before any host is contacted', async () => {
    const site = loadRole(
      `
params:
  port: {typ: integer, default: 1}
defaults: {admins: [ada]}
state:
  acount: {a: present}
  doc:
    /a: {mode: 0750, contents: x, requires: ["account:a", "doc:/nothing"]}
    /b: {content: "{{ admin }}"}
    /c: {when: false, template: gone.j2}
    /d: {when: "facts.os == 'x'", owner: "{{ a b }}"}
    /e: {when: false, template: bad.j2}
    relative: {when: false}
checks:
  up: {run: "curl {{ port }}", within: soon}
  slow: {run: x, timout: 1}
always:
  a: .account.a.uuid == 1`,
      { 'templates/bad.j2': 'fine\n{% if %}\n' },
    );
    const problems = await problemsOf(site);
    expect(problems.map(({ kind, sources }) => `${sources[0]?.line} ${kind}`).sort()).toEqual(
      [
        '3 unknown_key',
        '6 unknown_system',
        '8 invalid_value',
        '8 unknown_address',
        '8 unknown_key',
        '9 undefined_variable',
        '10 missing_file',
        '11 template_syntax',
        '2 template_syntax',
        '13 invalid_goal',
        '15 invalid_value',
        '15 template_in_script',
        '16 unknown_key',
        '18 unknown_field',
      ].sort(),
    );
    expect(problems.filter(({ sources }) => !sources[0]?.text)).toEqual([]);
  });

  it.each([
    [goal('doc', '/a: {mode: 0750}'), 'Write mode: "0750"'],
    [goal('doc', '/a: {mode: 644}'), 'Write mode: "644"'],
    [goal('account', 'a: {version: 1.10}'), 'Write version: "1.10"'],
    [goal('account', 'a: {version: {$min: 1.10}}'), '"1.10"'],
    [goal('account', 'a: {teams: [007]}'), '"007"'],
    [goal('job', 'a: {env: {V: 1.10}}'), 'Write V: "1.10"'],
    [goal('doc', '/a: {content: 1.0}'), 'Write content: "1.0"'],
    [goal('doc', '/a: {mode: "{{ 420 }}"}'), 'cannot be guessed'],
    [goal('account', '007: present'), '"007"'],
    [goal('account', 'a: {uid: 0750}'), '0750'],
    [goal('account', 'a: {uid: "7"}'), 'without quotes'],
    [goal('account', 'a: {uid: 99999999999999999999}'), 'cannot be kept exactly'],
    [goal('doc', '/a: {content: {a: 1}}'), 'to_nice_json'],
    [goal('doc', '/a: presnt'), 'Did you mean "present"?'],
    [goal('doc', '/a:'), '"present", "absent", or a map'],
    [goal('doc', '/a: {state: present}'), 'set a field to true or false: exists'],
    [goal('doc', '/a: {require: []}'), 'Did you mean "requires"?'],
    [goal('doc', '/a: {size: 1}'), 'only observed'],
    [goal('doc', '/a: {constructor: 1}'), 'no field "constructor"'],
    [goal('doc', '/a: {mode: rwx}'), 'That is not a mode. Use octal.'],
    [goal('doc', '/a: {exists: false, owner: x}'), 'declared absent'],
    [goal('doc', '/a: {content: a, source: role.yaml}'), 'both give the content'],
    [goal('doc', '/a: {source: role.yml}'), 'Did you mean "role.yaml"?'],
    [goal('doc', '/a: {source: .}'), 'not a plain file'],
    [goal('doc', '"/a\\0": present'), 'NUL'],
    [goal('doc', '/a: {owner: "\\ud800"}'), 'surrogate'],
    [goal('doc', '/a: {priority: high}'), 'whole number'],
    [goal('doc', '/a: {for_each: "{\'a\': 1}"}'), 'dict2items'],
    [goal('doc', '/a: {when: "1 +"}'), 'expression'],
    [goal('doc', '/a: {on_revoke: kep}'), 'Did you mean "keep"?'],
    [goal('doc', '/a: {on_revoke: {mode: 600}}'), 'Write mode: "600"'],
    [goal('doc', '/a: {on_revoke: {mode: rwx}}'), 'not a mode'],
    [goal('doc', '/a: {requires: ["doc:/a"]}'), 'requires itself'],
    [goal('doc', '{/a: {requires: ["doc:/etc/bb"]}, /etc/b: present}'), 'Did you mean "doc:/etc/b"?'],
    [goal('doc', '/a: {requires: ["account:*"]}'), 'no role declares'],
    [goal('doc', '/a: {requires: [{account: a}]}'), 'no space after the colon'],
    [goal('entry', 'a: present'), 'lacks "text"'],
    [goal('account', 'a: {uid: {$mim: 1}}'), 'Did you mean "$min"?'],
    [goal('account', 'a: {uid: {$with: [1]}}'), 'not an operator of "uid"'],
    [goal('job', 'a: {watch: ["dok:/a"]}'), 'Did you mean "doc"?'],
    [goal('job', 'a: {watch: [/etc/a]}'), 'not an address'],
    [goal('job', 'a: {run: "echo {{inventory_hostname | upper}}"}'), 'never rendered'],
    [goal('job', `a: "{{ {'run': 'id'} }}"`), 'cannot come from a variable'],
  ])('%j', async (body, expected) => {
    const [only, ...others] = await refusals(loadRole(body));
    expect(only).toContain(expected);
    expect(only).toMatch(/^role.yaml:4 /);
    expect(others).toEqual([]);
  });

  it.each([
    ['', 'empty'],
    ['- hosts: all', 'must be a map'],
    ['- hosts: web', '"ordain import"'],
    ['state: {}', 'must have a name'],
    ['name: a/b', 'letters, digits'],
    ['name: a\nstat: {}', 'Did you mean "state"?'],
    ['name: a\ndoc: {}', 'under "state"'],
    ['name: a\nstate: {doc: [/a]}', 'a map from each key'],
    ['name: a\nroles: [base]', 'base: {}'],
    ['name: a\nroles: {../up: {}}', 'cannot name a role'],
    ['name: a\nparams: {Port: {default: 1}}', 'lower-case'],
    ['name: a\nparams: {item: {default: 1}}', 'cannot be called "item"'],
    ['name: a\nparams: {port: 80}', 'JSON Schema'],
    ['name: a\nparams: {port: {type: integer, default: x}}', 'whole number'],
    ['name: a\ndefaults: {unused: "{{ a b }}"}', 'role.yaml:2'],
    ['name: a\nchecks: {up: {within: 1s}}', 'has no "run"'],
    ['name: a\nchecks: {up: {port: 80, run: "true"}}', 'has both "run" and "port"'],
    ['name: a\nchecks: {up: {port: 80, status: 200}}', '"status" goes with "http"'],
    ['name: a\nchecks: {up: {port: "{{ 70000 }}"}}', '65535'],
    ['name: a\nchecks: {up: {http: "localhost:80"}}', 'is not a URL'],
    ['name: a\nalways: {up: ".account.a.uid == $prt"}', 'unknown variable'],
    ['name: a\nlogin: {port: 70000}', 'at most 65535'],
    ['name: a\nlogin: {user: -oProxyCommand=x}', 'does not begin'],
  ])('%j', async (text, expected) => {
    expect(await refusals(load({ 'role.yaml': text }, { roleFile: 'role.yaml' }))).toEqual([
      expect.stringContaining(expected),
    ]);
  });

  it.each([
    [goal('doc', '/a:\n      content: |\n        one\n\n        {{ nope }}'), '{{ nope }}'],
    [goal('doc', '/a:\n      content: |\n        one\n\n        {% fi %}'), '{% fi %}'],
    [goal('job', 'a:\n      run: |\n        one\n\n        echo {{ groups }}'), 'echo {{ groups }}'],
  ])('points at the line within a block: %j', async (body, text) => {
    expect(await problemsOf(loadRole(body))).toMatchObject([{ sources: [{ line: 8, text: `        ${text}` }] }]);
  });

  it('reports a fault once for all hosts, and names the hosts if only some have it', async () => {
    const hosts = { 'hosts.ini': 'a known=1\nb\nc' };
    const site = loadRole(goal('doc', '/a: {owner: "x{{ known }}", mode: "{{ never }}"}'), hosts, {
      inventory: ['hosts.ini'],
    });
    const problems = await problemsOf(site);
    expect(problems).toHaveLength(2);
    expect(problems.find(({ message }) => message.includes('known'))?.details).toContain('On b, c.');
  });

  it('still checks the templates of a role that lacks an argument', async () => {
    const site = loadRole(`\nparams: {port: {}}${goal('doc', '/a: {owner: "{{ port }}", mode: "{{ nope }}"}')}`);
    expect(await refusals(site)).toEqual([
      expect.stringContaining('needs the argument "port"'),
      expect.stringContaining('nope'),
    ]);
  });

  it('does not blame `requires` for a goal that is faulty or waits for the host', async () => {
    const body = goal('doc', `{"/{{ facts.os }}": present, /b: {requires: ["doc:/debian"]}}`);
    expect(declare(await loadRole(body)).goals).toHaveLength(2);
    expect(await refusals(loadRole(goal('doc', '{/a: {mode: 1}, /b: {requires: ["doc:/a"]}}')))).toHaveLength(1);
  });
});
