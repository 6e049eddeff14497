import { createInterface, type Interface } from 'node:readline';
import { InputError, type Lack, type Lesson } from '../../index.ts';
import { printError, printLines } from '../output.ts';
import type { Style } from '../render/style.ts';
import { indent, printable } from '../render/text.ts';

/** What is missing, and the contract that it must keep. */
export function lackLines(
  { part, system, action, implementation, contract, lines }: Lack,
  host: string,
  style: Style,
): string[] {
  const parts = lines.map(printable);
  const where = implementation ? `${implementation}, which implements it on ${printable(host)}` : printable(host);
  if (action === undefined) {
    return [style.bold(`${system} has no implementation for ${where}. Its observer must report:`), ...indent(parts)];
  }
  const headline =
    part === 'action'
      ? `${system} lacks an action. The contract of ${system}.${action} will be:`
      : `${system}.${action} has no body for ${where}. Its contract is:`;
  const variables = Object.keys(contract.params ?? {}).map((name) => `$${name}`);
  const given = `A script gets ${[...variables, 'and the fields as they were as $before_FIELD'].join(', ')}.`;
  return [style.bold(headline), ...indent(parts), given];
}

/** Questions on the terminal. One reader serves them all, so that no pasted line is lost between two. */
export class Dialogue {
  private readonly reader: Interface = createInterface({ input: process.stdin, terminal: false });
  private readonly lines = this.reader[Symbol.asyncIterator]();

  /** Asks for what `given` leaves open; `given.name` and `given.platform` are only suggestions. */
  async lesson({ part, action }: Lack, given: Lesson): Promise<Lesson> {
    const place =
      part === 'implementation'
        ? {
            name: await this.ask('Name of the implementation', given.name),
            platform: await this.ask('Where it is used, as a jq test on the facts', given.platform),
          }
        : {};
    if (action === undefined) {
      const observe = await this.script(
        'The observer: it gets keys as "$@" (none means all), and prints {key: state} as JSON.',
      );
      return { ...place, observe: observe.join('\n') };
    }
    if ((await this.choose('Is the body a script, or existing actions?', 'script', 'actions')) === 'actions') {
      return { ...place, steps: await this.script('The actions, one a line, as ACTION [PARAM=VALUE ...].') };
    }
    const run = (await this.script('The script.')).join('\n');
    const kind = await this.choose(
      'Is the undo a script, or existing actions, as their contracts allow?',
      'actions',
      'script',
    );
    return { ...place, run, undo: kind === 'script' ? (await this.script('The undo.')).join('\n') : undefined };
  }

  /** Anything but a yes is a no: the end of input and an interruption too. */
  async agrees(question: string, signal?: AbortSignal): Promise<boolean> {
    const close = (): void => this.close();
    signal?.addEventListener('abort', close);
    printError(`${question} [y/N] `);
    const { value = '' } = await this.lines.next();
    signal?.removeEventListener('abort', close);
    return /^y(es)?$/i.test(value.trim());
  }

  close(): void {
    this.reader.close();
  }

  private async ask(question: string, fallback = ''): Promise<string> {
    return (await this.line(`${question} [${printable(fallback)}]: `)).trim() || fallback;
  }

  /** The first option is the default, and a first letter will do. */
  private async choose(question: string, ...options: readonly [string, string]): Promise<string> {
    for (;;) {
      const answer = (await this.line(`${question} [${options[0].toUpperCase()}/${options[1]}] `)).trim().toLowerCase();
      const chosen = options.find((option) => option.startsWith(answer));
      if (chosen) return chosen;
    }
  }

  private async script(title: string): Promise<string[]> {
    printLines([`${title} End with an empty line.`], printError);
    const lines: string[] = [];
    for (;;) {
      const line = await this.line('> ');
      if (line.trim() !== '') lines.push(line);
      else if (lines.length > 0) return lines;
    }
  }

  private async line(prompt: string): Promise<string> {
    printError(prompt);
    const { value, done } = await this.lines.next();
    if (!done) return value;
    printError('\n');
    throw new InputError({ kind: 'declined', message: 'There was no answer, so this was not written.', sources: [] });
  }
}
