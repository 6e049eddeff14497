import type { FieldChange, Json, StepReport } from '../../index.ts';
import { hostNames } from './alike.ts';
import { type Look, shortened } from './look.ts';
import type { Style } from './style.ts';
import { atMost, clipped, count, indent, printable, printableLines, series } from './text.ts';

/** A new file's text was written by the reader, and needs less room than an edit. */
const DIFF_LINES = { created: 12, changed: 200 };
const VERSIONS = { whole: 3, partial: 2 };
const REASONS = 3;
const NEEDERS = 6;
const VALUE_LENGTH = 100;
const FROM_THE_TOP = /^@@ -[01],\d+ \+[01],/;
const NEED = /^step (\d+) needs (.*)$/s;
const DIGEST = /^[0-9a-f]{64}$/;

/** What a step writes. */
export type Detail = Pick<StepReport, 'changes' | 'diff'>;

export interface Version extends Detail {
  readonly names: readonly string[];
  /** It holds only what differs from the first version of its family. */
  readonly partial?: boolean;
}

/** Versions that can be compared line by line. */
export type Family = readonly Version[];

/** A step that several hosts take, with what it writes on each. */
export type ShownStep = StepReport & { readonly versions?: readonly Family[] };

/** Steps with their reasons, changes and diffs. Tentative ones have no number, as they may never run. */
export function stepLines(steps: readonly StepReport[], look: Look, tentative = false): string[] {
  const width = String(steps.at(-1)?.id ?? 0).length;
  return steps.flatMap((step) => [
    `${look.style.dim(String(step.id).padStart(width) + (tentative ? '?' : '.'))} ${stepHeadline(step, look.style)}`,
    ...indent(stepBody(step, look), width + 4),
  ]);
}

export function stepHeadline(step: StepReport, style: Style): string {
  const sign = { created: style.green('+'), removed: style.red('-'), changed: style.yellow('~') }[effectOf(step)];
  const warning = step.irreversible ? `  ${style.bold(style.red('irreversible'))}` : '';
  return `${sign} ${style.bold(printable(step.address))}  ${printable(verbOf(step))}${warning}`;
}

/** A step in running text: "write file:/etc/motd". */
export function stepName(step: StepReport): string {
  return printable(`${verbOf(step)} ${step.address}`);
}

function systemOf({ address }: StepReport): string {
  return address.slice(0, address.indexOf(':'));
}

export function verbOf(step: StepReport): string {
  const prefix = `${systemOf(step)}.`;
  return step.action.startsWith(prefix) ? step.action.slice(prefix.length) : step.action;
}

export function effectOf(step: StepReport): 'created' | 'removed' | 'changed' {
  const existence = step.changes.find(({ address, field }) => field === 'exists' && address === step.address);
  if (!existence) return 'changed';
  return existence.to === true ? 'created' : 'removed';
}

export function reasonLines({ because }: StepReport, look: Look): string[] {
  const reasons = joinNeeds(because).map((reason, i) =>
    look.style.dim(`${i === 0 ? 'because' : 'and'} ${printable(reason)}`),
  );
  return shortened(reasons, REASONS, look);
}

/** Steps that need the same thing share a clause: "steps 2, 3 and 4 need ...". */
function joinNeeds(because: readonly string[]): string[] {
  const needers = new Map<string, string[]>();
  for (const reason of because) {
    const [, id, need = reason] = NEED.exec(reason) ?? [];
    const ids = needers.get(need) ?? [];
    needers.set(need, ids);
    if (id) ids.push(id);
  }
  return [...needers].map(([need, ids]) => {
    if (ids.length < 2) return ids.length === 0 ? need : `step ${ids[0]} needs ${need}`;
    return `steps ${series(atMost(ids, NEEDERS, (left) => `${left} more`))} need ${need}`;
  });
}

export function stepBody(step: ShownStep, look: Look): string[] {
  const { style, verbose } = look;
  const order = verbose && step.after.length > 0 ? [style.dim(`after step ${series(step.after)}`)] : [];
  return [
    ...reasonLines(step, look),
    ...order,
    ...detailLines(detailOf(step), step, look),
    ...versionsLines(step, look),
  ];
}

export function detailOf(step: StepReport): Detail {
  return { changes: step.changes.filter((change) => !isToldElsewhere(change, step)), diff: step.diff };
}

function detailLines({ changes, diff }: Detail, step: StepReport, look: Look): string[] {
  const limit = effectOf(step) === 'changed' ? DIFF_LINES.changed : DIFF_LINES.created;
  return [...changes.map((change) => changeLine(change, step, look)), ...(diff ? diffLines(diff, limit, look) : [])];
}

/** Each family gets its turn, so that one odd host is not lost among a hundred that differ by a number. */
function versionsLines(step: ShownStep, look: Look): string[] {
  const { style, verbose } = look;
  const { versions = [] } = step;
  const shown = verbose
    ? rarestFirst(versions).flat()
    : versions.slice(0, VERSIONS.whole).flatMap((family) => family.slice(0, VERSIONS.partial + 1));
  const left = versions.flat().length - shown.length;
  const lines = shown.flatMap((version) => versionLines(version, step, look));
  return left > 0 ? [...lines, style.dim(`… and ${count(left, 'more version')}; -v shows all`)] : lines;
}

/** Where all are listed, a long family would bury those after it. */
export function rarestFirst(families: readonly Family[]): Family[] {
  return families.toSorted((a, b) => a.length - b.length);
}

export function versionLines(version: Version, step: StepReport, look: Look): string[] {
  return [
    look.style.cyan(`on ${hostNames(version.names, look)}${version.partial ? ', the same but for' : ''}:`),
    ...detailLines(version, step, look),
  ];
}

/** The sign says that a thing comes or goes, and the diff says more than two digests. */
function isToldElsewhere(change: FieldChange, step: StepReport): boolean {
  if (change.address !== step.address) return false;
  if (change.field === 'exists' || (change.from === null && isDigest(change.to))) return true;
  if (step.diff === undefined) return false;
  const isAddedLine =
    'hunks' in step.diff && change.field === systemOf(step) && step.diff.hunks.includes(`\n+${change.to}\n`);
  return isAddedLine || isDigest(change.to) || isDigest(change.from);
}

function changeLine({ address, field, from, to }: FieldChange, step: StepReport, look: Look): string {
  if (field === 'exists') return `also ${to === true ? 'creates' : 'removes'} ${printable(address)}`;
  const name = printable(address === step.address ? field : `${address} ${field}`);
  if (Array.isArray(from) && Array.isArray(to)) return `${name}: ${listChange(from, to, look)}`;
  if (from === null && effectOf(step) === 'created') return `${name}: ${valueText(to, look)}`;
  return `${name}: ${valueText(from, look)} → ${valueText(to, look)}`;
}

function listChange(from: readonly Json[], to: readonly Json[], look: Look): string {
  const missingFrom = (list: readonly Json[], other: readonly Json[]): string[] => {
    const held = new Set(other.map((element) => JSON.stringify(element)));
    return list.filter((element) => !held.has(JSON.stringify(element))).map((element) => valueText(element, look));
  };
  const differences = [
    ...missingFrom(to, from).map((element) => look.style.green(`+${element}`)),
    ...missingFrom(from, to).map((element) => look.style.red(`-${element}`)),
  ];
  return differences.join(' ') || `${valueText(from, look)} → ${valueText(to, look)}`;
}

/** Text is bare only where it cannot be mistaken for another type, or for part of the line around it. */
export function valueText(value: Json, { verbose }: Look): string {
  if (value === null) return '(none)';
  if (isDigest(value) && !verbose) return `${value.slice(0, 12)}…`;
  const bare =
    typeof value === 'string' && /^[\p{L}/*][\p{L}\p{N}_./@:*+-]*$/u.test(value) && !/^(true|false|null)$/.test(value);
  const text = printable(bare ? value : JSON.stringify(value));
  return verbose ? text : clipped(text, VALUE_LENGTH);
}

function isDigest(value: Json): value is string {
  return typeof value === 'string' && DIGEST.test(value);
}

function diffLines(diff: NonNullable<StepReport['diff']>, limit: number, look: Look): string[] {
  const { style } = look;
  if ('hidden' in diff) return [style.dim(`(no diff: ${printable(diff.hidden)})`)];
  if (diff.hunks === '') return [];
  const colours: Record<string, (text: string) => string> = { '+': style.green, '-': style.red, '@': style.cyan };
  const lines = printableLines(diff.hunks)
    .filter((line) => !FROM_THE_TOP.test(line))
    .map((line) => `${style.dim('│')} ${(colours[line.charAt(0)] ?? style.dim)(line)}`);
  return shortened(lines, limit, look);
}
