import type { Argument, Command, Option } from 'commander';
import { completions } from '../../index.ts';

export interface Candidate {
  readonly word: string;
  readonly description?: string;
}

type Kind = Parameters<typeof completions>[0];

/** What a value is, by its placeholder in `--help`, or else by its flag. Any other is left to the shell, as a file. */
const KINDS: Readonly<Record<string, readonly Kind[]>> = {
  pattern: ['groups', 'hosts'],
  '--host': ['hosts'],
  group: ['groups'],
  role: ['roles'],
  system: ['systems'],
  address: ['systems'],
  words: ['actions'],
};

/** No shell needs these quoted, so a name from a project's files never becomes code. */
const SAFE = /^[\p{L}\p{N}_.@:%+=,/-]+$/u;

/** The words of a line, unquoted. The last is the one being typed, and may be empty. */
export function wordsOf(line: string): string[] {
  const words: string[] = line.match(/(?:\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|[^\s\\'"])+|(?<=\s)$/gs) ?? [];
  return words.map((word) => word.replace(/\\(.)|'([^']*)'?|"((?:\\.|[^"\\])*)"?/gs, '$1$2$3'));
}

/** What may stand in place of the last of `words`, which follow the program's name. */
export async function candidatesFor(program: Command, words: readonly string[]): Promise<Candidate[]> {
  const current = words.at(-1) ?? '';
  const line = new Line(program);
  for (const word of words.slice(0, -1)) line.read(word);
  const [, flag = '', value] = /^(--[^=]+)=(.*)$/s.exec(current) ?? [];
  if (value !== undefined) line.read(flag);
  const lead = value === undefined ? '' : `${flag}=`;
  const typed = current.slice(lead.length);
  const found = value !== undefined && !line.pending ? [] : await line.candidates(typed);
  return found.filter(({ word }) => word.startsWith(typed)).map((each) => ({ ...each, word: lead + each.word }));
}

/** How far a command line has come. */
class Line {
  /** The option whose value comes next. */
  pending: Option | undefined;
  private operands = 0;
  private isPastFlags = false;
  private readonly inventory: string[] = [];

  constructor(private command: Command) {}

  read(word: string): void {
    const { pending, command } = this;
    this.pending = undefined;
    if (pending && (pending.required || !word.startsWith('-'))) {
      if (pending.long === '--inventory') this.inventory.push(word);
    } else if (this.isPastFlags || word === '--') this.isPastFlags = true;
    else if (word.startsWith('-') && word !== '-') this.readFlag(word);
    else if (word !== 'help' || command.commands.length === 0) {
      const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (inner && this.operands === 0) this.command = inner;
      else this.operands++;
    }
  }

  async candidates(typed: string): Promise<Candidate[]> {
    const { command, pending } = this;
    const help = command.createHelp();
    if (this.isPastFlags) return [];
    if (pending && (pending.required || !typed.startsWith('-'))) return this.values(pending, typed);
    if (typed.startsWith('-'))
      return help
        .visibleOptions(command)
        .map(({ long, short, description }) => ({ word: long ?? short ?? '', description }));
    const inner = this.operands === 0 ? help.visibleCommands(command) : [];
    if (inner.length > 0) return inner.map((each) => ({ word: each.name(), description: each.description() }));
    const last = command.registeredArguments.at(-1);
    const repeats = last?.variadic && last.name() !== 'words';
    const argument = command.registeredArguments[this.operands] ?? (repeats ? last : undefined);
    return argument ? this.values(argument, typed) : [];
  }

  /** `-bl web`, `-lweb` and `--limit=web` are all read. */
  private readFlag(word: string): void {
    const isLong = word.startsWith('--');
    const flags = isLong ? word.split('=', 1) : [...word.slice(1)].map((letter) => `-${letter}`);
    for (const [index, flag] of flags.entries()) {
      const option = this.command.options.find(({ long, short }) => flag === long || flag === short);
      if (!option?.required && !option?.optional) continue;
      this.pending = option;
      const rest = word.slice(isLong ? flag.length + 1 : index + 2);
      if (rest !== '') this.read(rest);
      return;
    }
  }

  private async values(slot: Option | Argument, typed: string): Promise<Candidate[]> {
    if (slot.argChoices) return slot.argChoices.map((word) => ({ word }));
    const names = 'flags' in slot ? [slot.long, /[<[]([\w-]+)/.exec(slot.flags)?.[1]] : [slot.name()];
    const placeholder = names.find((name) => Object.hasOwn(KINDS, name ?? '')) ?? '';
    const lists = await Promise.all(
      (KINDS[placeholder] ?? []).map((kind) => completions(kind, { inventory: this.inventory })),
    );
    const before = placeholder === 'pattern' ? (/^(?:.*[,:])?[!&]?/s.exec(typed)?.[0] ?? '') : '';
    const after = placeholder === 'address' ? ':' : '';
    return [...new Set(lists.flat())]
      .filter((name) => SAFE.test(name))
      .map((name) => ({ word: before + name + after }));
  }
}
