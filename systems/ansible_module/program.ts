import { isUtf8 } from 'node:buffer';
import { digestOf } from '../../core/contents.ts';
import { GoalError } from '../../core/definition.ts';
import { canonical, type JsonObject } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { type Naming, namingOf } from '../shared/foreign.ts';
import library from './module.sh';

export interface Settings {
  readonly options?: { readonly [name: string]: JsonObject };
  readonly key?: string;
  readonly check_mode?: boolean;
  readonly inverse?: JsonObject;
  readonly interpreter?: string;
}

const LARGEST_MODULE = 16 * 2 ** 20;
/** Names that the bridge has a use for. */
const TAKEN = /^(?:salvage|module_\w+|ordain_\w+)$/;

/** An Ansible module that reads its arguments from a JSON file, and the shell that carries it to a host. */
export class Module {
  /** What runs it; nothing for a binary. */
  readonly interpreter: readonly string[];
  /** It is no plain text, and so travels in base64. */
  readonly isEncoded: boolean;
  readonly naming: (option: string) => Naming;
  private readonly writer: string;

  constructor(
    private readonly system: string,
    bytes: Buffer,
    readonly settings: Settings,
  ) {
    if (bytes.length > LARGEST_MODULE)
      throw refusal('This module is larger than 16 MiB.', 'Install it, and use "command".');
    const text = bytes.toString();
    const isBinary = bytes.includes(0);
    if (!isBinary && /ansible\.module_utils|ansible_collections\./.test(text))
      throw refusal("This module needs Ansible's Python library.", 'Only WANT_JSON and binary modules can be wrapped.');
    if (!isBinary && !text.includes('WANT_JSON'))
      throw refusal('This module does not say WANT_JSON, so it does not take its arguments as JSON.');
    const line = settings.interpreter ?? /^\uFEFF?#!(.*)/.exec(text)?.[1];
    if (!isBinary && !line?.trim()) throw refusal('This module has no #! line.', 'Add one, or give "interpreter".');
    this.interpreter = isBinary ? [] : (line ?? '').trim().split(/\s+/);
    this.isEncoded = isBinary || !isUtf8(bytes);
    const { options = {}, key } = settings;
    this.naming = namingOf(Object.keys({ ...options, ...(key && { [key]: {} }) }), TAKEN);
    this.writer = this.isEncoded
      ? `printf %s ${quote(bytes.toString('base64'))} | base64 -d`
      : `printf %s ${quote(text)}`;
  }

  /** The same for every call, so that a wave sends the module once. */
  script(commands: string, withModule = true): string {
    const settings = `module_system=${quote(this.system)} module_interpreter=${quote(this.interpreter.join(' '))}`;
    return `${library}\n${settings}\nwrite_module() { ${withModule ? this.writer : ':'}; }\n${commands}`;
  }

  /** The arguments for a goal, with `more` laid over its options. */
  argumentsFor(key: string, inputs: Fields, more: JsonObject = {}): string {
    const { options = {}, key: keyOption } = this.settings;
    const given = Object.keys(options).flatMap((name) => {
      const value = inputs[this.naming(name).field] ?? options[name]?.default;
      return value === undefined ? [] : [[name, value]];
    });
    const own = { _ansible_check_mode: false, _ansible_diff: false, _ansible_module_name: this.system };
    return canonical({ ...Object.fromEntries(given), ...(keyOption && { [keyOption]: key }), ...own, ...more });
  }
}

export function recordName(key: string): string {
  return digestOf(key).slice(0, 32);
}

function refusal(message: string, hint?: string): GoalError {
  return new GoalError(message, { field: 'path', hint });
}
