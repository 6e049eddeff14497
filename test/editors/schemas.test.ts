import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { builtInSystems } from '../../systems/index.ts';
import { PROJECT_ROOT, Scratch, scratch } from '../support/cli.ts';
import { LanguageServer } from './language-server.ts';

const EXAMPLES = join(PROJECT_ROOT, 'examples');
const examples = readdirSync(EXAMPLES, { recursive: true, encoding: 'utf8' }).filter(
  (name) => !name.includes('node_modules'),
);

const LAMP = `system: lamp
shorthands: {dark: {lit: false}}
state:
  $defs: {shade: {enum: [red, green]}}
  properties:
    lit: {type: boolean, x-aliases: [burning], x-synonyms: {bright: true}}
    shades: {type: array, x-set: true, items: {$ref: "#/$defs/shade"}}
    watts: {type: integer, minimum: 1}
    age: {type: integer, readOnly: true}
observe: echo {}
`;

describe('the YAML language server', () => {
  const folder = new Scratch();
  let server: LanguageServer;
  let opened = 0;
  const role = (): string => `roles/r${opened++}/role.yaml`;
  const system = (): string => `systems/s${opened++}.yaml`;

  beforeAll(async () => {
    expect(folder.run(['init']).code).toBe(0);
    folder.write({ 'systems/lamp.yaml': LAMP });
    for (const name of examples.filter((each) => /\/systems\/[^/]+$/.test(each)))
      cpSync(join(EXAMPLES, name), folder.path('systems', name.split('/').at(-1) ?? ''));
    expect(folder.run(['schemas'])).toMatchObject({ code: 0, stdout: 'wrote .ordain/schemas/role.json\n' });
    const settings = JSON.parse(folder.read('.vscode/settings.json'));
    const own = { schemas: settings['yaml.schemas'], customTags: settings['yaml.customTags'] };
    server = await new LanguageServer(folder, own).start();
    // The server takes up its settings in its own time.
    const isReady = async (): Promise<void> => expect(await server.completions(role(), '‸')).toContain('state');
    await vi.waitFor(isReady, { timeout: 300_000 });
  });

  afterAll(() => {
    server?.stop();
    folder.remove();
  });

  it.each([
    ['‸', ['params', 'state', 'checks'], []],
    ['state:\n  ‸', ['file', 'package', 'lamp'], ['apt_trial', 'uid']],
    ['state:\n  file:\n    /x:\n      ‸', ['mode', 'template', 'when', 'on_revoke'], ['resolved', 'running']],
    ['state:\n  lamp:\n    x:\n      ‸', ['lit', 'watts', 'burning'], ['age', 'mode']],
    ['state:\n  lamp:\n    x: ‸', ['present', 'absent', 'dark'], []],
    ['state:\n  service:\n    x:\n      on_change: ‸', ['restart', 'reload'], []],
    ['params:\n  port:\n    ‸', ['type', 'default', 'x-secret'], []],
  ])('completes a role at %j', async (text, offered, withheld) => {
    const labels = await server.completions(role(), text);
    expect(labels).toEqual(expect.arrayContaining(offered));
    expect(labels.filter((label) => (withheld as string[]).includes(label))).toEqual([]);
  });

  it('completes a system and ordain.yaml', async () => {
    expect(await server.completions(system(), 'system: a\nactions:\n  go:\n    ‸')).toContain('declared_only');
    expect(await server.completions(system(), 'system: a\nstate:\n  properties:\n    f:\n      ‸')).toContain('x-set');
    expect(await server.completions('other/ordain.yaml', 'name: a\n‸')).toContain('inventory');
  });

  it.each([
    ['stat: {}', 'stat'],
    ['state: {fil: {}}', 'fil'],
    ['state: {file: {/x: {mdoe: "0644"}}}', 'mdoe'],
    ['state: {file: {/x: {mode: 644}}}', 'type'],
    ['state: {file: {/x: {resolved: /y}}}', 'resolved'],
    ['state: {service: {x: {running: maybe}}}', ''],
    ['state: {service: {x: gone}}', ''],
    ['state: {lamp: {x: [{watts: 0}]}}', 'minimum'],
    ['state: {lamp: {x: {shades: [blue]}}}', ''],
    ['state: {lamp: {x: {on_revoke: {lid: true}}}}', 'lid'],
    ['params: {port: {typ: integer}}', 'typ'],
  ])('marks %s', async (line, word) => {
    const found = await server.diagnostics(role(), `name: r\n${line}\n`);
    expect(found).toContainEqual(expect.stringMatching(new RegExp(`^2: .*${word}`, 's')));
  });

  it('marks a system and ordain.yaml', async () => {
    expect(await server.diagnostics(system(), 'system: a\nobserv: x\n')).toEqual([expect.stringContaining('observ')]);
    expect(await server.diagnostics('bad/ordain.yaml', 'name: a\nprune: 3\n')).toEqual([expect.stringMatching(/^2: /)]);
  });

  it('allows templates, conditions, synonyms and tags where a role may have them', async () => {
    const text = `state:
  lamp:
    "{{ item }}": {for_each: names, lit: "{{ on }}", watts: "{{ n | int }}", priority: "{{ p }}"}
    whole: "{{ goal }}"
    parts: {shades: [red, "{{ shade }}"], burning: bright, watts: {$min: 2}, on_revoke: dark}
    several: [{shades: {$without: [red]}, when: [a, b]}, present]
    short: dark
  user:
    ada:
      comment: !unsafe "{{ literal }}"
      uid: !vault |
        $ANSIBLE_VAULT;1.1;AES256
        6162
checks:
  up: {http: "{{ url }}", headers: "{{ headers }}", status: "{{ status }}"}
`;
    expect(await server.diagnostics(role(), text)).toEqual([]);
  });

  it("accepts every example's roles, systems and ordain.yaml", async () => {
    const places: [RegExp, () => string][] = [
      [/\/role\.ya?ml$/, role],
      [/\/systems\/[^/]+\.ya?ml$/, system],
      [/\/ordain\.yaml$/, () => `p${opened++}/ordain.yaml`],
    ];
    const files = places.flatMap(([form, place]) =>
      examples.filter((name) => form.test(name)).map((name) => [name, place()]),
    );
    expect(files.length).toBeGreaterThan(5);
    const found = files.map(async ([name = '', place = '']) =>
      (await server.diagnostics(place, readFileSync(join(EXAMPLES, name), 'utf8'))).map((line) => `${name}:${line}`),
    );
    expect((await Promise.all(found)).flat()).toEqual([]);
  });

  it("accepts the built-in systems' own examples", async () => {
    const state = Object.fromEntries(
      builtInSystems
        .filter(({ implements: abstract, examples: own }) => !abstract && own)
        .map(({ system: name, examples: own = [] }) => [
          name,
          Object.fromEntries(own.map(({ key, states }) => [key, states ?? []])),
        ]),
    );
    expect(await server.diagnostics(role(), JSON.stringify({ state }, null, 1))).toEqual([]);
  });

  it('needs no settings for the files that init writes', async () => {
    const bare = await new LanguageServer(folder, {}).start();
    try {
      for (const name of ['ordain.yaml', 'roles/hello/role.yaml'])
        expect(await bare.diagnostics(name, `${folder.read(name)}typo: 1\n`)).toEqual([
          expect.stringContaining('typo'),
        ]);
    } finally {
      bare.stop();
    }
  });
});

describe('ordain schemas', () => {
  it('says when they are stale, and leaves settings and inventory scripts alone', () => {
    const folder = scratch({ '.vscode/settings.json': '{} // mine', 'ordain.yaml': 'name: a\ninventory: missing\n' });
    expect(folder.run(['init']).stdout).toContain('For VS Code, add this to .vscode/settings.json');
    expect(folder.read('.vscode/settings.json')).toBe('{} // mine');
    expect(folder.run(['schemas', '--check']).code).toBe(0);
    folder.run(['new', 'system', 'app']);
    expect(folder.read('systems/app.yaml')).toMatch(
      /^# yaml-language-server: \$schema=\.\.\/\.ordain\/schemas\/system/,
    );
    expect(folder.run(['schemas', '--check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('is stale') });
  });

  it('does not keep init from a project whose system is broken', () => {
    const { code, stdout } = scratch({ 'systems/a.yaml': 'system: [' }).run(['init']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('No schemas for editors were written')]);
  });
});
