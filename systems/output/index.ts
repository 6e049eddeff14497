import { defineSystem, type Observed, type SystemDefinition } from '../../core/definition.ts';
import { isObject } from '../../core/json.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { checkSeconds, programOf } from '../command/programs.ts';
import usersText from '../command/users.sh';
import { readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import observeText from './observe.sh';

/** What `timeout` exits with. */
const LATE = 124;

export const output: SystemDefinition = defineSystem({
  system: 'output',
  description: "What a script prints, for templates. Its key is JSON, with a command's `run`, `env`, `user` and `cwd`.",
  enumerable: false,
  state: {
    properties: {
      rc: readOnly({ type: 'integer' }, 'Its exit status.'),
      stdout: readOnly(TEXT, 'What it printed, without the final line endings.'),
      stderr: readOnly(TEXT, 'The same of its errors.'),
      stdout_lines: readOnly(TEXTS, '`stdout`, line by line.'),
      stderr_lines: readOnly(TEXTS, '`stderr`, line by line.'),
    },
  },
  observe: {
    script: ({ keys }) => ({
      text: `${usersText}\n${observeText}`,
      args: keys.flatMap((key) => {
        const inputs = inputsOf(key) ?? { run: ':' };
        return [String(inputs.user ?? ''), programOf(inputs.run, inputs), String(checkSeconds(inputs))];
      }),
    }),
    *parse(printed, { keys }) {
      const parts = printed.toString().split('\0');
      for (const [index, key] of keys.entries()) yield [key, describe(key, parts.slice(3 * index, 3 * index + 3))];
    },
  },
});

function inputsOf(key: string): Fields | undefined {
  try {
    const inputs: unknown = JSON.parse(key);
    return isObject(inputs) && inputs.run !== undefined ? inputs : undefined;
  } catch {
    return undefined;
  }
}

function describe(key: string, parts: readonly string[]): Observed | Unknown {
  const inputs = inputsOf(key);
  if (!inputs) return new Unknown('its key must be JSON, such as {"run": "ssh -V"}');
  const [stdout = '', status = '', stderr = ''] = parts.map((part) => part.replace(/[\r\n]+$/, ''));
  if (Number(status) === LATE) return new Unknown(`it did not end within ${checkSeconds(inputs)} s`);
  const lines = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));
  return { rc: Number(status), stdout, stderr, stdout_lines: lines(stdout), stderr_lines: lines(stderr) };
}
