import { unquote } from '../../project/inventory/config.ts';
import { isDict, Unsafe, type Value } from '../../project/values.ts';
import type { Written } from '../../project/written.ts';
import { literalText, shortName } from '../jinja.ts';
import { mapIn } from './files.ts';

const KEYWORDS = new Set(
  `name args when loop loop_control register notify listen tags vars environment become become_user become_method
  become_flags become_exe sudo sudo_user remote_user port connection delegate_to delegate_facts run_once changed_when
  failed_when ignore_errors ignore_unreachable until retries delay async poll check_mode always_run diff no_log
  any_errors_fatal throttle timeout debugger collections module_defaults static block rescue always`.split(/\s+/),
);
const COMMANDS = ['command', 'shell', 'raw', 'script'];
const COMMAND_OPTIONS = /^(creates|removes|chdir|executable|warn|stdin|stdin_add_newline|strip_empty_ends)$/;
/** Quotes and Jinja's tags hold a word together. */
const WORD = /(?:\{\{.*?\}\}|\{%.*?%\}|"(?:\{\{.*?\}\}|\\.|[^"\\])*"|'(?:\{\{.*?\}\}|\\.|[^'\\])*'|\S)+/gs;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'" };

/** The argument that has no name. */
export const FREE_FORM = '_raw_params';

export interface Task {
  readonly written: Written;
  readonly name: string;
  /** Without the name of a well-known collection; `block` for a block. */
  readonly module: string;
  readonly args: ReadonlyMap<string, Value>;
  /** Why it cannot be read as one module with its arguments. */
  readonly fault?: string | undefined;
}

export function parseTask(written: Written): Task {
  const entries = written.entries('A task', 'a map, such as "apt: {name: nginx}"');
  const title = written.get('name')?.value;
  const named = (module: string): string => (typeof title === 'string' ? title : literalText(title))?.trim() || module;
  if (written.get('block')) return { written, name: named('block'), module: 'block', args: new Map() };
  const actions = entries.filter(([key]) => !KEYWORDS.has(key) && !key.startsWith('with_'));
  const [key = 'task', action] = actions[0] ?? [];
  const [module, given] = /^(local_)?action$/.test(key) ? splitAction(action?.value) : [shortName(key), action?.value];
  const extra = written.get('args')?.value;
  const args = new Map([...mapIn(extra), ...argumentsOf(module, given)]);
  const fault =
    actions.length !== 1
      ? `It names ${actions.length === 0 ? 'no module' : `several modules: ${actions.map(([each]) => each).join(', ')}`}.`
      : extra !== undefined && !isDict(extra)
        ? 'Its arguments come from a variable.'
        : undefined;
  return { written, name: named(module), module, args, fault };
}

function splitAction(value: Value | undefined): [string, Value] {
  if (isDict(value)) {
    const { module, args, ...others } = Object.fromEntries(mapIn(value));
    const [name, inline] = splitAction(module);
    return [name, new Map([...argumentsOf(name, inline), ...mapIn(args), ...Object.entries(others)])];
  }
  const [, name = '', rest = ''] = /^\s*(?:module=)?(\{\{.*?\}\}|\S+)\s*(.*)$/s.exec(String(value)) ?? [];
  return [shortName(name), rest];
}

function argumentsOf(module: string, value: Value | undefined): Map<string, Value> {
  if (value instanceof Unsafe) return new Map([[FREE_FORM, value]]);
  if (typeof value !== 'string') return value && !isDict(value) ? new Map([[FREE_FORM, value]]) : mapIn(value);
  const args = new Map<string, Value>();
  const rest = value.replace(WORD, (word) => {
    const [, name, text = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined || (COMMANDS.includes(module) && !COMMAND_OPTIONS.test(name))) return word;
    args.set(name, unquote(text.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole)));
    return '';
  });
  const free = COMMANDS.includes(module) ? rest.trim() : rest.replace(/(^|\s)\\(?=\s|$)/g, '').trim();
  return free === '' ? args : args.set(FREE_FORM, free);
}
