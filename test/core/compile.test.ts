import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bindSystems, compileSystems, type SystemInput, stateSchema } from '../../core/compile/index.ts';
import type { SystemDefinition } from '../../core/definition.ts';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import { isObject, type Json } from '../../core/json.ts';
import { validate } from '../../core/schema/index.ts';
import type { Systems } from '../../core/system.ts';
import { toJson } from '../../project/values.ts';
import { parseYaml } from '../../project/yaml/index.ts';

const APP = `system: app
state:
  properties:
    port: {type: integer}
    running: {type: boolean, x-restore: true}
    tags: {type: array, items: {type: string}, x-set: true}
    config: {type: string, x-content: true}
    check: {type: string, x-input: true}
observe: appctl status --json "$@"
actions:
  stop:
    params: {name: {type: string}}
    pre:  {app: {$name: {running: true}}}
    post: {app: {$name: {running: false}}}
    run: appctl stop "$name"
`;

const withAction = (body: string): string => `${APP}  act: {params: {name: {type: string}}, ${body}}\n`;
const ACTION_LINE = APP.split('\n').length;

function input(given: string | SystemDefinition, index: number): SystemInput {
  if (typeof given !== 'string') return { definition: given };
  const document = parseYaml(given, `${index}.yaml`, { dialect: 'core' });
  return { definition: toJson(document.value) as never, locate: (path, part) => document.sourceOf(path, part) };
}

const compile = (...given: (string | SystemDefinition)[]): Promise<Systems> => compileSystems(given.map(input));

async function faults(...given: (string | SystemDefinition)[]): Promise<readonly Problem[]> {
  const error = await compile(...given).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.problems;
}

const said = ({ message, hint }: Problem): string => `${message} ${hint ?? ''}`;

describe('faults of an action', () => {
  test.each([
    ['gaurd: "true"', 'Did you mean "guard"?'],
    ['pre: {ap: {a: {port: 1}}}', 'Did you mean "app"?'],
    ['pre: {app: {a: {runing: true}}}', 'Did you mean "running"?'],
    ['pre: {app: {$nmae: {port: 1}}}', 'Did you mean "name"?'],
    ['pre: {app: {a: {port: "80"}}}', 'must be a whole number'],
    ['pre: {app: {a: {port: {$in: [1, x]}}}}', 'must be a whole number'],
    ['pre: {app: {a: {port: {$mni: 1}}}}', 'Did you mean "$min"?'],
    ['pre: {app: {a: {running: {$min: 1}}}}', 'has no order'],
    ['pre: {app: {a: {port: {$with: [1]}}}}', 'is for sets'],
    ['pre: {app: {a: {tags: {$without: [1]}}}}', 'must be a string'],
    ['pre: {app: {a: {check: x}}}', 'is an input'],
    ['pre: {app: {/srv/$name: {port: 1}}}', 'a whole key or value'],
    ['pre: {app: {$name/x: {port: 1}}}', 'a whole key or value'],
    ['pre: {app: {"{{ name }}": {port: 1}}}', 'Write $name'],
    ['pre: {app: {a: absent}}', 'must be a map'],
    ['post: {app: {a: {port: {$min: 1}}}}', 'leaves open'],
    ['post: {app: {a: {port: $name}}}', 'never converted'],
    ['post: {app: {a: {exists: false, port: 1}}}', 'does not exist has no "port"'],
    ['guard: "all(.app[]"', 'does not compile'],
    ['guard: ".app[$name].prot > 1"', 'Did you mean "port"?'],
    ['guard: ".apps[]"', 'Did you mean "app"?'],
    ['guard: "$nam"', 'Did you mean "name"?'],
    ['let: {a: $b, b: "1"}', 'unknown variable "b"'],
    ['let: {name: "1"}', 'a parameter has that name'],
    ['let: {my-port: "1"}', 'shell variable'],
    ['let: {PATH: "1"}', 'belong to the environment'],
    ['let: {before_port: "1"}', 'before the step'],
    ['run: "echo {{ name | quote }}"', 'Write "$name"'],
    ['run: [echo, hi]', 'must be a string'],
    ['run: x, steps: [{action: stop}]', 'not both'],
    ['steps: [{action: stpo}]', 'Did you mean "stop"?'],
    ['steps: [{action: app.stop, args: {nme: a}}]', 'Did you mean "name"?'],
    ['steps: [{action: stop, args: {name: 1}}]', 'must be a string'],
    ['steps: [{action: act}]', 'app.act → app.act'],
    ['disturbs: [apps]', 'Did you mean "app"?'],
    ['timeout: soon', 'not a length of time'],
  ])('%s', async (body, text) => {
    const problems = await faults(withAction(body));
    expect(problems.map(said)).toEqual([expect.stringContaining(text)]);
    expect(problems[0]?.sources).toMatchObject([{ file: '0.yaml', line: ACTION_LINE }]);
  });

  test.each([
    `run: "docker inspect -f '{{.State}}' x"`,
    'pre: {app: {$$name: {port: null, tags: [$name], config: $name}}}',
    'let: {key: "$name + \\"x\\""}, guard: ".app[$key][$name]", post: {app: {$key: {tags: {$exact: []}}}}',
  ])('%s is sound', async (body) => expect(await compile(withAction(body))).toBeDefined());
});

test('an unknown name is marked where it stands', async () => {
  const problems = await faults(withAction('gaurd: x, pre: {app: {a: {prot: 1}}}, disturbs: [apps]'));
  const marked = problems.map(({ sources: [at] }) => at?.text?.slice((at.column ?? 0) - 1).slice(0, 4));
  expect(marked).toEqual(['gaur', 'prot', 'apps']);
});

test('every fault comes at once, in order, and none as an echo of another', async () => {
  const broken = APP.replace('integer', 'intger').replace('observe', 'obsreve').replace('params', 'parms');
  const problems = await faults(
    `${broken}  act: {post: {app: {a: {port: 1, nope: 1}}}}\n`,
    APP,
    '[]',
    'description: x',
  );
  expect(problems.map(({ kind, sources }) => `${sources[0]?.file}:${sources[0]?.line} ${kind}`)).toEqual([
    '0.yaml:4 invalid_value',
    '0.yaml:9 unknown_key',
    '0.yaml:12 unknown_key',
    '0.yaml:16 unknown_field',
    '1.yaml:1 duplicate_system',
    '2.yaml:1 invalid_value',
    '3.yaml:1 invalid_value',
  ]);
});

test.each([
  ['state: {properties: {when: {}}}', 'any goal may carry it'],
  ['state: {properties: {a: {type: string, x-set: true}}}', 'must be array'],
  ['state: {properties: {a: {x-template: b}}}', 'x-content'],
  ['state: {port: {type: integer}}', 'Unknown key "port"'],
  ['state: {properties: {a: string}}', 'must be a map'],
  ['state: {properties: [a]}', 'must be a map'],
  ['actions: {a: {params: {p: {type: integer, default: x}}}}', 'whole number'],
  ['actions: {a: {params: {p: {type: integer, x-spare: [x]}}}}', 'whole number'],
  ['actions: {a: }', 'must be a map'],
  ['actions: {a: {steps: [{action: b}]}, b: {steps: [{action: a}]}}', 'other.a → other.b → other.a'],
  ['normalize: x', 'does not compile'],
  ['needs: {app: {a: {prot: 1}}}', 'Did you mean "port"?'],
  ['part_of: {system: app, key: of}', 'Unknown input'],
  ['platform: "true"', 'Add "implements"'],
  ['implements: ap', 'Did you mean "app"?'],
  ['implements: app\nactions: {stpo: {run: echo $name}}', 'Did you mean "stop"?'],
  ['implements: app\nactions: {stop: {run: "echo {{ name }}"}}', 'never rendered'],
  ['implements: app\nstate: {}', 'belongs to app'],
])('a system with %j is refused', async (text, message) => {
  expect((await faults(APP, `system: other\n${text}`)).map(said)).toEqual([expect.stringContaining(message)]);
});

test('whatever is put wherever in a definition, it compiles or is refused as bad input', async () => {
  const more =
    'let: {a: "1"}, guard: $a, steps: [{action: stop, args: {name: $name}}], post: {app: {a: {tags: {$with: [x]}}}}';
  const sound = [
    `${withAction(more)}part_of: {system: app, key: check}`,
    'system: b\nimplements: app\nactions: {stop: {run: x}}',
  ];
  const whole = sound.map((text, index) => input(text, index).definition) as never;
  const keys = fc.constantFrom(
    'constructor',
    '__proto__',
    'toString',
    '$ref',
    '$in',
    '$not',
    'type',
    'params',
    'exists',
    '$x',
  );
  const word = fc.oneof(keys, fc.constantFrom<Json>(null, true, 1, '', '$', 'a.b', [], [null], {}));
  const junk = fc.oneof(
    word,
    fc.dictionary(keys, fc.oneof(word, fc.dictionary(keys, word, { maxKeys: 1 })), { maxKeys: 2 }),
  );
  const spoil = (tree: Json, [turn, ...turns]: number[], value: Json): Json => {
    if (turn === undefined || typeof tree !== 'object' || tree === null) return value;
    const entries = Object.entries(tree).map(([key, item], place, all) => [
      key,
      place === turn % all.length ? spoil(item, turns, value) : item,
    ]);
    return isObject(tree) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
  };
  const survives = fc.asyncProperty(
    fc.array(fc.nat(59), { minLength: 1, maxLength: 8 }),
    junk,
    async (turns, value) => {
      const definitions = spoil(whole, turns, value) as never as SystemDefinition[];
      await compileSystems(definitions.map((definition) => ({ definition }))).catch((error) => {
        if (!(error instanceof InputError)) throw error;
      });
    },
  );
  await fc.assert(survives, { seed: 1, numRuns: Number(process.env.RUNS ?? 3000) });
});

test('TypeScript may hold functions where they are allowed, and only there', async () => {
  const observe = { script: () => '', parse: () => [] };
  await compile({
    system: 'a',
    observe,
    normalize: (goal) => goal,
    actions: { b: { run: () => '', let: { c: () => 1 } } },
  });
  const problems = await faults({ system: 'a', actions: { b: { pre: (() => ({})) as never } } });
  expect(problems.map(said)).toEqual([expect.stringContaining('In a.b: "pre" must be a map, not a function.')]);
});

test('compiled actions know their parameters, steps and what they disturb', async () => {
  const part = 'system: part\nstate: {properties: {of: {x-input: true}}}\npart_of: {system: app, key: of}';
  const action = '{params: {c: {pattern: ^x, x-optional: true}, n: {type: integer, x-spare: [9]}}, disturbs: [app]';
  const systems = await compile(
    `${APP}  act: ${action}, post: {app: {a: {config: $c}}}, steps: [{action: stop}]}`,
    part,
  );
  const act = systems.get('app')?.actions.get('act');
  expect(act).toMatchObject({
    id: 'app.act',
    abstract: false,
    disturbs: ['app', 'part'],
    source: { line: ACTION_LINE },
  });
  expect(act?.definition.steps).toEqual([{ action: 'app.stop' }]);
  expect(act?.params.get('n')).toMatchObject({ optional: false, spares: [9] });
  expect([1, '1'].map((value) => act?.params.get('n')?.accepts(value))).toEqual([true, false]);
  expect(act?.params.get('c')?.accepts('0123abcd')).toBe(true);
});

test('an observation may lack a field, and holds nothing else', async () => {
  const defs = 'system: b\nstate: {$defs: {port: {type: integer}}, properties: {port: {$ref: "#/$defs/port"}}}';
  for (const system of (await compile(APP, defs)).values()) {
    expect(validate(stateSchema(system), { exists: true, port: null })).toEqual([]);
    expect(validate(stateSchema(system), { port: '1', check: 'x' }).map((issue) => issue.path)).toEqual([
      ['check'],
      ['port'],
    ]);
  }
});

describe('implementations', () => {
  const abstract = APP.replace(/^ *(observe|run):.*\n/gm, '');
  const implementation = (name: string, platform?: string): SystemDefinition => ({
    system: name,
    implements: 'app',
    platform,
    observe: `${name} status`,
    actions: { stop: { run: `${name} stop`, pre: { app: { $name: { port: 1 } } } } },
  });

  test('give an abstract system its observer and bodies where their platform holds', async () => {
    const systems = await compile(abstract, implementation('deb', '.os | startswith("deb")'));
    const bound = bindSystems(systems, { os: 'debian' });
    expect([...bound.keys()]).toEqual(['app']);
    expect(bound.get('app')).toMatchObject({ implementation: 'deb', definition: { observe: 'deb status' } });
    expect(bound.get('app')?.actions.get('stop')).toMatchObject({
      abstract: false,
      pre: { app: { $name: { running: true, port: 1 } } },
    });
    expect(bindSystems(systems, { os: 'debuntu' })).toBe(bound);
    for (const facts of [{ os: 'alpine' }, {}]) {
      expect(bindSystems(systems, facts).get('app')?.actions.get('stop')?.abstract).toBe(true);
    }
  });

  test('the last that suits wins, and one with no platform is the fallback', async () => {
    const systems = await compile(
      abstract,
      implementation('a', '.n > 0'),
      implementation('b', '.n > 1'),
      implementation('c'),
    );
    expect([0, 1, 2].map((n) => bindSystems(systems, { n }).get('app')?.implementation)).toEqual(['c', 'a', 'b']);
  });
});
