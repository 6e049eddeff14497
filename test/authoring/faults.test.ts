import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Scratch, scratch } from '../support/cli.ts';
import { deskLamp, expectRun, LAMP_STATE, OBSERVE_LAMPS, SET_WATTS, WRITE_WATTS } from './support.ts';

const APPLY = ['apply', 'role.yaml', '--yes'];
const BOOM = "{ throw new Error('boom'); }";
const CRASH = /Ordain (itself )?failed|This is a bug|\n\s+at /;

interface Parts {
  readonly top?: string;
  readonly system?: string;
  readonly action?: string;
}

/** A sound system, but for the parts. The lamp waits for a file, so that a step has run before its own. */
function lampWith({ top = '', system = '', action = '' }: Parts): Scratch {
  const folder = scratch();
  const lamp = { [folder.path('desk')]: { watts: 60, requires: [`file:${folder.path('first')}`] } };
  return deskLamp(folder, {
    'role.yaml': { name: 'light', state: { file: { [folder.path('first')]: { content: 'x' } }, lamp } },
    'systems/lamp.ts': `import { defineSystem } from 'ordain';
      const sound = ${JSON.stringify({ state: LAMP_STATE, enumerable: false, observe: OBSERVE_LAMPS })};
      const set = ${JSON.stringify({ ...SET_WATTS, run: WRITE_WATTS })};
      const script = () => sound.observe;
      ${top}
      export default defineSystem({
        system: 'lamp', ...sound,
        ${system}
        actions: { dim: { ...set,
          ${action}
        } },
      });`,
  });
}

test.each<[string, Parts, number, RegExp]>([
  ['throws on load', { top: BOOM }, 1, /cannot be loaded: boom.*lamp.ts:5/s],
  ['is no TypeScript', { top: 'const = ;' }, 1, /cannot be loaded.*lamp.ts:5/s],
  ['has no name', { system: 'system: undefined,' }, 1, /"system".*lamp.ts/s],
  ['holds itself', { top: 'sound.state.properties.watts.not = sound.state;' }, 1, /holds itself.*lamp.ts/s],
  [
    'throws in normalize',
    { system: `normalize: () => ${BOOM},` },
    1,
    /"normalize" failed: boom.*lamp.ts:8.*role.yaml/s,
  ],
  ['normalizes to nothing', { system: 'normalize: () => {},' }, 1, /returned nothing.*lamp.ts:8/s],
  [
    'normalizes to a stray field',
    { system: 'normalize: ({key}) => ({key, fields: {wats: 1}}),' },
    1,
    /"wats".*lamp.ts:8/s,
  ],
  [
    'fails in the jq of normalize',
    { system: `normalize: 'error("boom")',` },
    1,
    /"normalize" failed.*boom.*lamp.ts:8/s,
  ],
  [
    'throws in its observer',
    { system: `observe: { script() ${BOOM}, parse: () => [] },` },
    4,
    /"observe.script" failed: boom \(systems.lamp.ts:8/,
  ],
  [
    'throws in parse',
    { system: `observe: { script, *parse() ${BOOM} },` },
    4,
    /"observe.parse" failed: boom \(systems.lamp.ts:8/,
  ],
  [
    'parses to a map',
    { system: 'observe: { script, parse: () => ({}) },' },
    4,
    /pairs, and returned a map \(systems.lamp.ts:8/,
  ],
  ['throws in let', { action: `let: { x: () => ${BOOM} },` }, 1, /lamp.dim: "let.x" failed: boom.*lamp.ts:10/s],
  ['has a let that is no JSON', { action: 'let: { x: () => 1n },' }, 1, /lamp.dim: "let.x".*a bigint.*lamp.ts:10/s],
  ['fails in the jq of a let', { action: `let: { x: 'error("boom")' },` }, 3, /lamp.dim.*boom.*lamp.ts/s],
  ['throws in irreversible', { action: `irreversible: () => ${BOOM},` }, 1, /lamp.dim: "irreversible".*lamp.ts:10/s],
  ['throws in a body', { action: 'run: () => { throw null; },' }, 4, /lamp.dim: "run" failed: null.*lamp.ts:10/s],
  ['has an async body', { action: `run: async () => ${BOOM},` }, 4, /lamp.dim: "run".*cannot be async.*lamp.ts:10/s],
  ['has an undo that is no script', { action: 'undo: () => 5,' }, 4, /lamp.dim: "undo".*a number.*lamp.ts:10/s],
  [
    'gives a number as a variable',
    { action: "run: () => ({ text: ':', env: { a: 1 } })," },
    4,
    /lamp.dim: "run".*env.a.*lamp.ts:10/s,
  ],
  [
    'throws at the commit',
    {
      system: `kindOf: ({ watts }) => { if (watts === 60 && done()) ${BOOM} },`,
      top: 'let ran = false; const done = () => ran;',
      action: `run: () => { ran = true; return set.run; },`,
    },
    4,
    /"kindOf" failed: boom.*lamp.ts:8/s,
  ],
])('a system that %s is named, and the host is as it was', (_, parts, code, message) => {
  const folder = lampWith(parts);
  const { text } = expectRun(folder, APPLY, code);
  expect(text).toMatch(message);
  expect(text).not.toMatch(CRASH);
  expect([folder.read('desk'), existsSync(folder.path('first'))]).toEqual(['40\n', false]);
});

test('a parse that throws only after the step rolls the step back', () => {
  const parse = `(output) => { if (/: 60/.test(output)) ${BOOM} return Object.entries(JSON.parse(output)); }`;
  const folder = lampWith({ system: `observe: { script, parse: ${parse} },` });
  expect(expectRun(folder, APPLY, 4).text).toMatch(/lamp.dim.*"observe.parse" failed: boom \(systems.lamp.ts:8/s);
  expect([folder.read('desk'), existsSync(folder.path('first'))]).toEqual(['40\n', false]);
});

test.each([
  ['jq', `'error("boom")'`],
  ['script', `{ jq: '1', run: 'echo boom >&2; exit 1' }`],
  ['parse', `{ jq: '1', run: 'echo 1', parse: () => ${BOOM} }`],
])('a query whose %s fails is named', (_, query) => {
  const { text } = expectRun(lampWith({ system: `queries: { count: ${query} },` }), ['query', 'lamp.count'], 1);
  expect(text).toMatch(/lamp.count \(systems.lamp.ts:8\) fails.*boom/s);
  expect(text).not.toMatch(CRASH);
});

test.each([
  ['system: lamp\nactions:\n  dim: {run: "x\n', /lamp.yaml:\d/],
  ['system: lamp\nactions:\n  dim:\n    run: [1]\n', /In lamp.dim.*lamp.yaml:4/s],
  ['- system: lamp\n', /lamp.yaml:1/],
  ['', /lamp.yaml:1/],
])('the YAML %j is refused at its line', (yaml, message) => {
  const { text } = expectRun(deskLamp(scratch(), { 'systems/lamp.yaml': yaml }), APPLY, 1);
  expect(text).toMatch(message);
  expect(text).not.toMatch(CRASH);
});
