import { Command, CommanderError } from 'commander';
import { InputError } from '../index.ts';
import { reportFailure } from './failure.ts';
import { addExamples } from './flags.ts';
import { exit, print, printError } from './output.ts';

type CommandLoader = () => Promise<{ register(program: Command): void }>;

/** By the headings of `--help`. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, CommandLoader>>>> = {
  'Start here:': {
    init: () => import('./commands/init.ts'),
    plan: () => import('./commands/plan.ts'),
    apply: () => import('./commands/apply.ts'),
    why: () => import('./commands/why.ts'),
    revoke: () => import('./commands/revoke.ts'),
  },
  'More ways to plan and change:': {
    check: () => import('./commands/check.ts'),
    graph: () => import('./commands/graph.ts'),
    run: () => import('./commands/run.ts'),
    worker: () => import('./commands/worker.ts'),
  },
  'Take back:': {
    forget: () => import('./commands/forget.ts'),
    undo: () => import('./commands/undo.ts'),
    recover: () => import('./commands/recover.ts'),
  },
  'Look at hosts:': {
    status: () => import('./commands/status.ts'),
    history: () => import('./commands/history.ts'),
    query: () => import('./commands/query.ts'),
    snapshot: () => import('./commands/snapshot.ts'),
  },
  'Let hosts pull:': {
    keys: () => import('./commands/keys.ts'),
    bundle: () => import('./commands/bundle.ts'),
    pull: () => import('./commands/pull.ts'),
  },
  'Work on a project:': {
    import: () => import('./commands/import.ts'),
    new: () => import('./commands/new.ts'),
    capture: () => import('./commands/capture.ts'),
    validate: () => import('./commands/validate.ts'),
    teach: () => import('./commands/teach.ts'),
    systems: () => import('./commands/systems.ts'),
    verify: () => import('./commands/verify.ts'),
    render: () => import('./commands/render.ts'),
    inventory: () => import('./commands/inventory.ts'),
    vault: () => import('./commands/vault.ts'),
  },
  'Editors and shells:': {
    schemas: () => import('./commands/schemas.ts'),
    types: () => import('./commands/types.ts'),
    completion: () => import('./commands/completion.ts'),
  },
};

export async function main(args: readonly string[], version: string): Promise<void> {
  const fail = (error: unknown): Promise<never> => exit(reportFailure(error, args.includes('--json')));
  process.on('uncaughtException', fail);
  try {
    requireFolder();
    const program = await programFor(args[0] ?? '', version);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) return fail(error);
    if (error.exitCode === 0) return exit(0);
    return error.code === 'commander.help' ? exit(1) : fail(inOurWords(error, args[0] ?? ''));
  }
  return exit();
}

/** A known command loads alone; help and spelling suggestions need them all. */
export async function programFor(name: string, version: string): Promise<Command> {
  const program = new Command('ordain')
    .description('Make hosts match a declaration, say why a goal cannot be met, and take a role off again.')
    .version(version, '--version', 'print the version')
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride()
    .configureOutput({ writeOut: print, writeErr: printError, outputError: () => {} });
  const only = loaderOf(name);
  for (const [heading, loaders] of Object.entries(only ? { 'Commands:': { only } } : COMMANDS)) {
    program.commandsGroup(heading);
    for (const load of Object.values(loaders)) (await load()).register(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', "show a command's flags and examples");
  return addExamples(program, 'init', 'plan', 'apply -l web -b', 'revoke shop -l web -b', 'help apply');
}

function requireFolder(): void {
  try {
    process.cwd();
  } catch {
    throw new InputError(
      'The current folder no longer exists.',
      'Change to another, or to the one that took its place.',
    );
  }
}

function loaderOf(name: string): CommandLoader | undefined {
  return Object.values(COMMANDS).find((loaders) => Object.hasOwn(loaders, name))?.[name];
}

function inOurWords(error: CommanderError, name: string): InputError {
  const [, sentence = '', suggestion] = /^(?:error: )?(.*?)\.?(?:\n\((Did you mean .*)\))?$/s.exec(error.message) ?? [];
  return new InputError(
    `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`,
    suggestion ?? `See "ordain ${loaderOf(name) ? `${name} ` : ''}--help".`,
  );
}
