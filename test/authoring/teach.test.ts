import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withAction } from '../../project/teach/text.ts';
import { hasTerminal, Terminal } from '../cli/terminal.ts';
import { type Scratch, scratch } from '../support/cli.ts';
import { deskLamp, expectRun, LAMP_STATE, OBSERVE_LAMPS, SET_WATTS, WRITE_WATTS } from './support.ts';

const LAMP = `# Lamps.
system: lamp
state: ${JSON.stringify(LAMP_STATE)}
enumerable: false
observe: |
  ${OBSERVE_LAMPS}
`;
const TEACH = ['teach', 'role.yaml'];
const APPLY = ['apply', 'role.yaml', '--yes'];

const lamp = (text: string | object = LAMP): Scratch => deskLamp(scratch(), { 'systems/lamp.yaml': text });

function expectApplied(folder: Scratch): void {
  expect(folder.read('desk')).toBe('40\n');
  expectRun(folder, APPLY, 0);
  expect(folder.read('desk')).toBe('60\n');
}

describe.runIf(hasTerminal)('on a terminal', () => {
  test('from a failing why, through a wrong body and a right one, to a passing apply', async () => {
    const folder = lamp();
    expect(expectRun(folder, ['why', 'role.yaml'], 3).text).toContain('"ordain teach"');
    const terminal = await new Terminal(folder, TEACH).shows('existing actions? [SCRIPT');
    expect(terminal.output).toContain('post: {lamp: {$name: {watts: $watts}}}');
    await terminal.type('\r').shows('The script.');
    await terminal.type('true\r\r').shows('Is the undo');
    await terminal.type('\r').shows('Verify it there?');
    await terminal.type('y\r').shows('Try again?');
    expect(folder.read('systems/lamp.yaml')).toBe(LAMP);
    terminal.type(`y\rs\r# in watts\r${WRITE_WATTS}\r\rs\recho "$before_watts" >"$name"\r\ry\r`);
    expect(await terminal.exitCode(), terminal.output).toBe(0);
    expect(terminal.output).toMatch(/lamp.set_watts is verified.*set_watts.*Plan/s);
    expect(folder.read('systems/lamp.yaml')).toContain(`${LAMP}actions:\n  set_watts:\n`);
    expectApplied(folder);
  });

  test('the end of input writes nothing', async () => {
    const folder = lamp();
    const terminal = await new Terminal(folder, TEACH).shows('[SCRIPT');
    expect(await terminal.type('\x04').exitCode()).toBe(1);
    expect(folder.read('systems/lamp.yaml')).toBe(LAMP);
  });
});

test('without a terminal it shows the contract, and asks for the flags and for consent', () => {
  const folder = lamp();
  expect(expectRun(folder, TEACH, 1).text).toMatch(/post: .*--run SCRIPT/s);
  expect(expectRun(folder, [...TEACH, '--run', WRITE_WATTS], 1).text).toContain('--yes');
  expect(expectRun(folder, [...TEACH, '--run', 'echo {{ watts }}', '--yes'], 1).text).toContain('never rendered');
  expect(folder.read('systems/lamp.yaml')).toBe(LAMP);
});

test('a file that cannot take the action gets an extension, which goes again if it fails', () => {
  const folder = lamp({ system: 'lamp', state: LAMP_STATE, enumerable: false, observe: OBSERVE_LAMPS });
  expectRun(folder, [...TEACH, '--run', 'true', '--yes'], 4);
  expect(readdirSync(folder.path('systems'))).toEqual(['lamp.yaml']);
  const { taught } = JSON.parse(expectRun(folder, [...TEACH, '--run', WRITE_WATTS, '--yes', '--json'], 0).stdout);
  expect(taught).toEqual([
    { file: 'systems/lamp.set_watts.yaml', system: 'lamp', action: 'set_watts', verified: true },
  ]);
  expectApplied(folder);
  folder.write({ 'systems/lamp.yaml': 'system: other', 'systems/lamp.set_watts.yaml': 'system: another' });
  expectRun(folder, ['revoke', 'light', '--yes'], 0);
  expect(folder.read('desk')).toBe('40\n');
});

test("an action is given the goal's inputs, and is verified with them", () => {
  const state = { properties: { ...LAMP_STATE.properties, room: { type: 'string', 'x-input': true } } };
  const observe = `case $ORDAIN_INPUTS in *hall*) ;; *) exit 1 ;; esac; ${OBSERVE_LAMPS}`;
  const folder = lamp({ system: 'lamp', state, enumerable: false, observe });
  folder.write({
    'role.yaml': { name: 'light', state: { lamp: { [folder.path('desk')]: { watts: 60, room: 'hall' } } } },
  });
  const { text } = expectRun(folder, [...TEACH, '--run', `[ "$room" = hall ]; ${WRITE_WATTS}`, '--yes'], 0);
  expect(text).toContain('lamp.set_watts is verified');
  expectApplied(folder);
});

test("a removal is not tried on the goal's own resource", () => {
  const folder = lamp();
  folder.write({ 'role.yaml': { name: 'dark', state: { lamp: { [folder.path('desk')]: 'absent' } } } });
  expectRun(folder, [...TEACH, '--run', 'rm "$name"', '--undo', 'echo 1 >"$name"', '--yes'], 0);
  expect(folder.read('desk')).toBe('40\n');
});

test('a body is made of existing actions', () => {
  const write = { params: { path: { type: 'string' }, watts: { type: 'integer' } }, run: 'echo "$watts" >"$path"' };
  const undo = { save: 'cp "$path" "$ORDAIN_SAVED/old"', undo: 'cp "$ORDAIN_SAVED/old" "$path"' };
  const folder = lamp(`${LAMP}actions:\n  write: ${JSON.stringify({ ...write, ...undo })}\n`);
  expect(expectRun(folder, [...TEACH, '--step', 'wirte', '--yes'], 1).text).toContain('Did you mean "write"?');
  expect(expectRun(folder, [...TEACH, '--step', 'write', '--yes'], 1).text).toContain('needs a value for "path"');
  expect(expectRun(folder, [...TEACH, '--step', 'write path=$name', '--yes'], 0).text).toContain('is verified');
  expectApplied(folder);
});

test('an abstract system gets an implementation for this platform, and then its body', () => {
  const folder = lamp({ system: 'lamp', state: LAMP_STATE, enumerable: false, actions: { dim: SET_WATTS } });
  const named = [...TEACH, '--name', 'files', '--yes'];
  expect(expectRun(folder, [...named, '--observe', 'echo nonsense'], 1).text).toContain('not JSON');
  expect(existsSync(folder.path('systems/lamp.files.yaml'))).toBe(false);
  expectRun(folder, [...named, '--observe', OBSERVE_LAMPS, '--run', WRITE_WATTS], 0);
  expect(folder.read('systems/lamp.files.yaml')).toMatch(/implements: lamp\nplatform: .os_family == .*dim:\n {4}run/s);
  expectApplied(folder);
  expect(expectRun(folder, TEACH, 0).text).toContain('No goal lacks');
});

test.each([
  [
    'system: a\nactions:\n    b: {}  # one\n\n# later\nenumerable: false\n',
    '    b: {}  # one\n    c:\n      run: x\n\n# later',
  ],
  ['\uFEFFsystem: a\r\nactions:\r\n  b:\r\n    run: |\r\n      y\r\n      # z', '      # z\r\n  c:\r\n    run: x\r\n'],
])('an action is added to %j in its own layout', (text, part) => {
  expect(withAction(text, 'c', { run: 'x' })).toContain(part);
});

test.each(['a: b', ' lead', 'x # y', 'true', 'one\n  two', '"', 'tab\t\x1b', 'end\n'])(
  'the script %j is kept as it is',
  (run) => {
    expect(withAction('system: a\n', 'c', { run })).toBeDefined();
  },
);
