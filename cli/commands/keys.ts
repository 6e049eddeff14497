import type { Command } from 'commander';
import { addHostKey, enrolHost, exitCode, initKeys } from '../../index.ts';
import { printTroubles } from '../answer.ts';
import { addExamples, repeatable } from '../flags.ts';
import { printJson, printLines, setExitStatus } from '../output.ts';
import { printable } from '../render/text.ts';
import { addHostFlags, type HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

interface Flags extends HostFlags {
  readonly signingKey?: string;
  readonly keys?: string;
  readonly replace?: boolean;
  readonly project?: string;
  readonly name?: string;
  readonly signer?: string[];
}

const KEYS = ['--keys <folder>', 'where a host keeps its keys (default: /etc/ordain/pull)'] as const;
const REPLACE = ['--replace', 'accept a key that differs from the one in the project'] as const;

export function register(program: Command): void {
  const keys = program.command('keys').description('make and collect the keys for pull mode');
  addExamples(keys, 'keys init', 'keys collect -l web');
  const init = keys
    .command('init')
    .description('make your signing key unless you have one, and list it in pull/trust.json')
    .option('--signing-key <file>', 'where it is kept (default: ~/.config/ordain/PROJECT.signing.pem)')
    .action(initialise);
  addExamples(init, 'keys init', 'keys init --signing-key /run/secrets/ci.pem');
  const collect = keys
    .command('collect')
    .description('log in to each host for its public key, and keep that in pull/hosts/')
    .option(...KEYS)
    .option(...REPLACE)
    .action(collectAll);
  addExamples(addHostFlags(collect), 'keys collect -l web');
  const host = keys
    .command('host')
    .description('on a host: make its key unless it has one, and print the public half')
    .option(...KEYS)
    .option('--project <name>', 'trust bundles of this project,')
    .option('--name <host>', 'made for this name in the inventory,')
    .addOption(repeatable('--signer <key>', 'and signed by this key'))
    .action(enrol);
  addExamples(host, 'keys host --project shop --name web1 --signer ed25519:KEY');
  const add = keys
    .command('add')
    .description('keep the public key of a host that you cannot log in to')
    .argument('<host>', 'its name in the inventory')
    .argument('<key>', 'what "keys host" printed there')
    .option(...REPLACE)
    .action(addOne);
  addExamples(add, 'keys add web1 age1KEY');
}

async function initialise({ signingKey }: Flags): Promise<void> {
  const { signer, isNew, key, trust } = await initKeys({ signingKey });
  printLines(
    [
      `${isNew ? 'Made' : 'Found'} the signing key ${key}. Whoever has it is root on every host that pulls.`,
      `${trust} lists it as ${signer}. Commit that file, and not the key.`,
    ].map(printable),
  );
}

async function collectAll(flags: Flags): Promise<void> {
  const { keys, replace } = flags;
  const report = await withProject(flags, WITHOUT_ROLES, (project, options) =>
    project.collectKeys({ forks: options.forks, keys, replace }),
  );
  if (flags.json) printJson(report);
  else
    printLines(Object.entries(report.hosts).flatMap(([name, { key }]) => (key ? [printable(`${name}: ${key}`)] : [])));
  printTroubles(report, flags);
  setExitStatus(exitCode(report));
}

async function enrol({ keys, project, name, signer }: Flags): Promise<void> {
  printLines([await enrolHost({ keys, project, host: name, signers: signer })]);
}

async function addOne(host: string, key: string, { replace }: Flags): Promise<void> {
  printLines([printable(`${host}: ${await addHostKey(host, key, { replace })}`)]);
}
