import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { InputError } from '../../index.ts';
import { change } from '../change.ts';
import { addExamples } from '../flags.ts';
import { preview } from '../preview.ts';
import { commandLines, resultLines } from '../render/run.ts';
import { addChangeFlags, addRolloutFlags, type ChangeFlags, PREVIEW } from '../run-flags.ts';
import { WITHOUT_ROLES } from '../session.ts';

const MAX_ARGUMENT_MIB = 32;

interface Flags extends ChangeFlags {
  readonly check?: boolean;
  readonly timeout?: string;
}

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('call one action, or run a command, on the hosts')
    .usage('[options] ACTION [name=value...]\n       ordain run [options] -- COMMAND [argument...]')
    .argument('[words...]', 'an action and its arguments, where name@=FILE reads a value; or, after --, a command')
    .option(...PREVIEW)
    .option('--timeout <duration>', 'stop the command after this long, such as 30s; an hour by default')
    .action((words: string[], flags: Flags) => run(words, flags, program.args));
  addExamples(
    addRolloutFlags(addChangeFlags(command)),
    'run service.restart name=nginx -l web -b',
    'run -l web -- df -h /',
  );
}

/** `line` is all that follows `ordain`, as the parser drops the `--` from `words`. */
async function run(words: readonly string[], flags: Flags, line: readonly string[]): Promise<void> {
  const command = line.includes('--') ? line.slice(line.indexOf('--') + 1) : undefined;
  if (words.length === 0) throw usage('Name an action, or a command after --.');
  if (!command) return runAction(words, flags);
  if (command.length < words.length) throw usage('Give an action or a command, not both.');
  if (flags.check) throw usage('A command has no plan that --check could show.');
  if ([flags.serial, flags.maxFail, flags.atomic].some((flag) => flag !== undefined))
    throw usage(
      '--serial, --max-fail and --atomic are for an action.',
      'For a command, -f 1 takes one host at a time.',
    );
  // One word is a script, as ssh takes it. Several are never read by a shell.
  const given = command.length === 1 ? command.join() : command;
  return change(
    flags,
    WITHOUT_ROLES,
    (project, options) => project.exec(given, { ...options, timeout: flags.timeout }),
    {
      plan: (plans, look) => commandLines(given, plans, look),
      outcome: (report, _, look) => resultLines(report, look),
    },
  );
}

async function runAction([action = '', ...pairs]: readonly string[], flags: Flags): Promise<void> {
  if (flags.timeout !== undefined) throw usage("--timeout is for a command. An action's limit is in its system.");
  if (!action.includes('.')) {
    const hint = `An action is named SYSTEM.ACTION. To run a command, put it after --: ordain run -- ${action}`;
    throw usage(`There is no action "${action}".`, hint);
  }
  const args = await argumentsIn(pairs);
  const { check } = flags;
  await (check ? preview : change)(flags, WITHOUT_ROLES, (project, options) =>
    project.call(action, args, { ...options, check, fromText: true }),
  );
}

async function argumentsIn(pairs: readonly string[]): Promise<Record<string, string>> {
  const args = new Map<string, string>();
  for (const [index, pair] of pairs.entries()) {
    const [, name, isFile, text = ''] = /^(\w+)(@?)=(.*)$/s.exec(pair) ?? [];
    // It is not quoted, as it may be a secret.
    if (name === undefined) throw usage(`Argument ${index + 1} of the action is not of the form name=value.`);
    if (args.has(name)) throw usage(`"${name}" is given twice.`);
    args.set(name, isFile ? await textOf(text) : text);
  }
  return Object.fromEntries(args);
}

async function textOf(file: string): Promise<string> {
  const limit = MAX_ARGUMENT_MIB * 2 ** 20;
  try {
    const bytes = await buffer(createReadStream(file, { end: limit }));
    if (bytes.length > limit) throw new Error(`it is larger than the limit of ${MAX_ARGUMENT_MIB} MiB`);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    const reason = error instanceof Error ? error.message : '';
    throw new InputError({ kind: 'unreadable', message: `Cannot read ${file} as text: ${reason}.`, sources: [] });
  }
}

function usage(message: string, hint = 'See "ordain run --help".'): InputError {
  return new InputError(message, hint);
}
