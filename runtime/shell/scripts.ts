import { entry } from '../../core/collections.ts';
import { quote, type Script } from '../../core/script.ts';

/** A script, with the variables that hold paths on the host as shell words. */
export interface HostScript extends Omit<Script, 'files'> {
  readonly paths?: { readonly [name: string]: string };
}

const VARIABLE = /^[A-Za-z_]\w*$/;

export function isVariableName(name: string): boolean {
  return VARIABLE.test(name);
}

/** Writes shell that runs scripts one after another. Each text is sent once, and every value is quoted. */
export class ShellWriter {
  private readonly lines: string[] = [];
  private readonly texts = new Map<string, string>();

  line(text: string): this {
    this.lines.push(text);
    return this;
  }

  /** Defines `ordain_script`, and then gives the `command` that runs it. */
  script(script: HostScript, command: string): this {
    const text = entry(this.texts, script.text, () => {
      const name = `ordain_text_${this.texts.size}`;
      this.lines.push(`${name}=${word(script.text)}`);
      return name;
    });
    const variables = [
      ...Object.entries(script.env ?? {}).map(([name, value]) => assignment(name, word(value))),
      ...Object.entries(script.paths ?? {}).map(([name, path]) => assignment(name, path)),
    ];
    const args = `set -- ${(script.args ?? []).map(word).join(' ')}`;
    const enter = script.cwd === undefined ? '' : `cd -- ${word(script.cwd)}; `;
    const exports = variables.length > 0 ? `export ${variables.join(' ')}; ` : '';
    const run =
      script.user === undefined
        ? `${enter}${args}; eval "$${text}"`
        : `ordain_as_user ${word(script.user)} ${word(`${enter}${args}; `)}"$${text}"`;
    return this.line(`ordain_script() { ${exports}${run}; }`).line(command);
  }

  toString(): string {
    return `${this.lines.join('\n')}\n`;
  }
}

function assignment(name: string, value: string): string {
  if (!isVariableName(name)) throw new Error(`${JSON.stringify(name)} cannot be the name of a shell variable`);
  return `${name}=${value}`;
}

function word(text: string): string {
  if (text.includes('\0')) throw new Error('a shell cannot hold a value with a NUL character');
  return quote(text);
}
