import type { Jiti } from 'jiti';
import { digestOf } from '../core/contents.ts';
import { GoalError } from '../core/definition.ts';
import { InputError, messageOf, type Source } from '../core/diagnostics.ts';
import { defineRole } from '../core/role.ts';
import { quote } from '../core/script.ts';
import { Unknown } from '../core/state.ts';
import { defineSystem } from '../core/typing/define.ts';
import { shownPath } from './paths.ts';
import { Lines, readText } from './text.ts';

export const TYPESCRIPT_FILE = /(?<!\.d|\.test|\.spec)\.m?ts$/;

/** What `import ... from 'ordain'` gives a user's file: this very copy, wherever Ordain is installed. */
const AUTHORING_API = { defineRole, defineSystem, digestOf, GoalError, quote, Unknown };

export type Loader = (path: string) => Jiti;

export async function moduleLoader(): Promise<Loader> {
  const { createJiti } = await import('jiti');
  // No cache on disk: it would sit in a shared temporary folder, and we may be root.
  const options = { fsCache: false, moduleCache: false, interopDefault: false };
  return (path) => createJiti(path, { ...options, virtualModules: { ordain: AUTHORING_API } });
}

/** A user's TypeScript file, and the places in it. */
export class ModuleFile {
  readonly text: string;
  readonly lines: Lines;

  constructor(readonly path: string) {
    this.text = readText(shownPath(path));
    this.lines = new Lines(this.text, shownPath(path));
  }

  /** Code keeps no places for its values, so this follows the keys from `start` as far as it finds them. */
  locate(start: string, keys: readonly unknown[]): Source {
    let offset = Math.max(0, this.text.indexOf(start));
    for (const key of keys) {
      const literal = String(key).replace(/[^\w]/g, '\\$&');
      const found = this.text.slice(offset).search(new RegExp(`(?<![\\w$])${literal}['"]?\\s*[:(]`));
      if (found < 0) break;
      offset += found;
    }
    return this.lines.at(offset);
  }

  /** For what its code has thrown, at the line that the stack gives. `what` follows the file's name. */
  failure(kind: string, what: string, error: unknown): InputError {
    const trace = `${messageOf(error)}\n${error instanceof Error ? error.stack : ''}`;
    const line = Number.parseInt(trace.split(`${this.path}:`)[1] ?? '', 10) || 1;
    const message = `${shownPath(this.path)} ${what}: ${messageOf(error).split('\n')[0]?.trim()}`;
    return new InputError({ kind, message, sources: [this.lines.line(line)] });
  }
}
