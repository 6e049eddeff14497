import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { motdFolder, motdThen, WAIT_FOR_GO } from './roles.ts';
import { hasTerminal, Terminal } from './terminal.ts';

const CTRL_C = '\x03';
const CTRL_D = '\x04';
const GREEN = '\x1b[32m';
const PATIENCE = { timeout: 60_000 };

describe.runIf(hasTerminal)('on a terminal', () => {
  test('apply shows the plan in colour, asks, and runs it after a yes', async () => {
    const folder = motdFolder();
    const terminal = await new Terminal(folder, ['apply', 'role.yaml']).shows('[y/N]');
    expect(terminal.output).toContain(`${GREEN}+new`);
    expect(folder.read('motd')).toBe('old\n');
    expect(await terminal.type('y\r').exitCode()).toBe(0);
    expect(folder.read('motd')).toBe('new\n');
  });

  test.each([['n\r'], ['\r'], ['yep\r'], [CTRL_C], [CTRL_D]])('the answer %j changes nothing', async (keys) => {
    const folder = motdFolder();
    const terminal = await new Terminal(folder, ['apply', 'role.yaml']).shows('[y/N]');
    expect(await terminal.type(keys).exitCode()).toBe(1);
    expect(terminal.output).toContain('Nothing was changed');
    expect(folder.read('motd')).toBe('old\n');
  });

  test('NO_COLOR and a dumb terminal get no escape sequences', async () => {
    const terminal = new Terminal(motdFolder(), ['apply', 'role.yaml', '--yes'], { TERM: 'dumb' });
    const colourless = new Terminal(motdFolder(), ['plan', 'role.yaml'], { NO_COLOR: '1' });
    expect([await terminal.exitCode(), await colourless.exitCode()]).toEqual([0, 0]);
    expect(terminal.output).not.toContain('\x1b');
    expect(colourless.output).not.toContain(GREEN);
  });

  test('a password is not echoed', async () => {
    const terminal = await new Terminal(motdFolder(), ['plan', 'role.yaml', '--ask-vault-pass']).shows('password:');
    expect(await terminal.type('hunter22\r').exitCode()).toBe(0);
    expect(terminal.output).not.toContain('hunter22');
  });

  test('Ctrl-C waits for the rollback', async () => {
    const folder = motdThen(WAIT_FOR_GO);
    const terminal = await new Terminal(folder, ['apply', 'role.yaml', '--yes']).shows('patience');
    expect(folder.read('motd')).toBe('new\n');
    await terminal.type(CTRL_C).shows('Interrupted');
    folder.write({ go: '' });
    expect(await terminal.exitCode()).toBe(4);
    expect(folder.read('motd')).toBe('old\n');
  });

  test('a second Ctrl-C leaves the host to finish alone', async () => {
    const folder = motdFolder((here) => ({
      command: {
        slow: {
          run: 'false',
          undo: WAIT_FOR_GO,
          cwd: here.dir,
          check: 'false',
          requires: [`file:${here.path('motd')}`],
        },
      },
    }));
    const terminal = new Terminal(folder, ['apply', 'role.yaml', '--yes']);
    await vi.waitFor(() => expect(existsSync(folder.path('started'))).toBe(true), PATIENCE);
    await terminal.type(CTRL_C).shows('Interrupted');
    expect(await terminal.type(CTRL_C).exitCode()).toBe(6);
    expect(terminal.output).toContain('alone');
    folder.write({ go: '' });
    await vi.waitFor(() => expect(folder.read('motd')).toBe('old\n'), PATIENCE);
    // The folder can go only once the host has let go of it.
    expect(folder.run(['recover', '--lock-wait', '120']).code).toBe(0);
  });
});
