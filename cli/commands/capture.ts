import { type Command, InvalidArgumentError, Option } from 'commander';
import { group as groupBy } from 'd3-array';
import { type CapturedRole, type CaptureOptions, quote } from '../../index.ts';
import { answer, printTroubles } from '../answer.ts';
import { addExamples, repeatable } from '../flags.ts';
import type { Look } from '../render/look.ts';
import { atMost, count, indent, paragraphs, printable } from '../render/text.ts';
import { addHostFlags, type HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

interface Flags extends HostFlags, Omit<CaptureOptions, 'inputs'> {
  readonly with?: CaptureOptions['inputs'];
}

const MOST_LISTED = 20;

export function register(program: Command): void {
  const command = program
    .command('capture')
    .description('write a role from what is on a host today')
    .argument('<address...>', 'SYSTEM:KEY; or a whole SYSTEM, or SYSTEM:PATTERN, if it can list its keys')
    .option('--name <name>', 'the role is roles/NAME; "captured" by default')
    .option('-o, --out <path>', "the role's folder or .yaml file, in place of that")
    .option('-r, --recursive', 'also all that a folder holds')
    .option('--with <input=value>', "an input that tells which resource is meant, such as a line's path", input)
    .addOption(repeatable('--without <fields>', 'leave these undeclared, such as version or user.uid'))
    .addOption(
      new Option('--secrets <how>', 'password hashes and private files')
        .choices(['omit', 'vault', 'plain'])
        .default('omit'),
    )
    .option('--encrypt-vault-id <label>', 'which of several passwords encrypts')
    .action(run);
  addExamples(
    addHostFlags(command),
    'capture package:nginx service:nginx file:/etc/motd -l web1 -b --name web',
    'capture file:/etc/nginx --recursive -l web1 -b',
    'capture user group -l web1 -b --secrets vault --ask-vault-pass',
  );
}

function input(text: string, earlier: CaptureOptions['inputs'] = {}): CaptureOptions['inputs'] {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name) return { ...earlier, [name]: value };
  throw new InvalidArgumentError('Write NAME=VALUE.');
}

async function run(addresses: string[], flags: Flags): Promise<void> {
  const { name, out, recursive, secrets, encryptVaultId, with: inputs } = flags;
  const without = flags.without?.flatMap((names) => names.split(','));
  const report = await withProject(flags, WITHOUT_ROLES, (project, options) =>
    project.capture(addresses, { ...options, name, out, recursive, secrets, encryptVaultId, inputs, without }),
  );
  answer(report, flags, (look) =>
    Object.entries(report.hosts).flatMap(([host, { captured }]) =>
      captured ? lines(host, captured, flags, look) : [],
    ),
  );
  printTroubles(report, flags);
}

function lines(host: string, captured: CapturedRole, flags: Flags, look: Look): string[] {
  const { role, written, goals, omitted, absent, suspect } = captured;
  const { style, verbose } = look;
  const some = (all: readonly string[]): string[] =>
    atMost(all, verbose ? all.length : MOST_LISTED, (left) => style.dim(`and ${left} more; -v lists them`));
  const caution = (title: string, why: string, all: readonly string[]): string[] =>
    all.length > 0 ? [`${style.yellow(title)} ${printable(why)}`, ...indent(some(all.map(printable)))] : [];
  const reasons = [...groupBy(omitted, ({ why }) => why)].flatMap(([why, same]) =>
    caution(
      'Not captured.',
      why,
      same.map(({ address, field }) => (field ? `${field} of ${address}` : address)),
    ),
  );
  const advice = [
    omitted.some(({ field }) => field === 'content') &&
      'On a host that lacks it, a file without its content is made empty.',
    omitted.some(({ secret }) => secret) &&
      '"--secrets vault" writes secrets encrypted, and "--secrets plain" in the clear.',
  ];
  const word = (text: string): string => printable(/^[\w./:@,-]+$/.test(text) ? text : quote(text));
  const again = [
    ...(flags.inventory ?? []).map((source) => `-i ${word(source)}`),
    ...(flags.limit ? [`-l ${word(host)}`] : []),
    ...(flags.user ? [`-u ${word(flags.user)}`] : []),
    ...(flags.become ? ['-b'] : []),
    ...(flags.vaultPasswordFile ?? []).map((file) => `--vault-password-file ${word(file)}`),
    ...(flags.vaultId ?? []).map((id) => `--vault-id ${word(id)}`),
    ...(flags.askVaultPass ? ['-J'] : []),
  ];
  return paragraphs([
    some(written.map((file) => `${style.green('wrote')} ${printable(file)}`)),
    reasons,
    advice.filter((line) => line !== false),
    caution('Declared absent.', 'These are not on the host, so the role removes them from others:', absent),
    caution('Look before you commit.', 'These seem to hold a password; "ordain vault encrypt" takes them:', suspect),
    [
      `Captured ${count(goals, 'resource')} from ${printable(host)}. To see that they hold:`,
      `  ${['ordain check', word(role), ...again].join(' ')}`,
    ],
  ]);
}
