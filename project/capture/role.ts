import { isUtf8 } from 'node:buffer';
import type { Captured, CapturedGoal, Omission } from '../../core/capture.ts';
import { groupBy } from '../../core/collections.ts';
import type { Json } from '../../core/json.ts';
import { formatAddress, parseAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import { isVault } from '../vault/envelope.ts';
import { MAX_PLAINTEXT_BYTES } from '../vault/files.ts';
import { FileNames } from './names.ts';
import { blockText, commentText, inlineText, keyText, valueText } from './yaml.ts';

const WIDEST_GOAL = 110;
/** Too loose to leave a file out for: `password = x`, `"api_key": "x"`, `define('DB_PASSWORD', 'x')`, outside comments. */
const LIKE_A_PASSWORD =
  /^[ \t]{0,80}(?![ \t#;]|\/\/).{0,80}(?:password|secret|token|api_?key)(?:_?key)?(?:['"]?[ \t]{0,40}(?:=>?|:)|['"],)[ \t]{0,40}['"]?[^\s'"$%{<]{6}/im;

interface RoleFile {
  readonly data: string | Buffer;
  /** It holds a secret in the clear. */
  readonly isPrivate: boolean;
}

/** Turns captured goals into the text of a role, and the files that it names. */
export class RoleWriter {
  /** By their paths in `files/`. */
  readonly files = new Map<string, RoleFile>();
  readonly omitted: Omission[];
  /** The files, of those not taken for secret, that seem to hold a password. */
  readonly suspect: string[] = [];
  private readonly names = new FileNames();
  private holdsSecret = false;

  constructor(
    private readonly captured: Captured,
    private readonly systems: Systems,
    /** Without it, secrets are written in the clear. */
    private readonly encrypt: ((plaintext: Buffer) => string) | undefined,
  ) {
    this.omitted = [...captured.omitted];
  }

  role(name: string, host: string): RoleFile {
    const goals = this.captured.goals.map((goal) => ({ goal, entries: this.entriesOf(goal) }));
    const omitted = groupBy(this.omitted, ({ address }) => address);
    const note = ({ address, field, why }: Omission): string =>
      commentText(`Not captured: ${field ?? parseAddress(address)?.key}. ${why}`);
    const whole = groupBy(
      this.omitted.filter(({ field }) => field === undefined),
      ({ address }) => parseAddress(address)?.system,
    );
    const sections = [...groupBy(goals, ({ goal }) => goal.system)].map(([system, own]) => {
      const lines = own.flatMap(({ goal, entries }) => [
        ...(omitted.get(formatAddress(goal)) ?? []).map(note),
        goalText(goal, entries),
      ]);
      return `${system}:\n${indented([...lines, ...(whole.get(system) ?? []).map(note)].join('\n'))}`;
    });
    const head = [`name: ${inlineText(name)}`, `description: ${inlineText(`Captured from ${host}.`)}`, 'state:'];
    return { data: `${[...head, ...sections.map(indented)].join('\n')}\n`, isPrivate: this.holdsSecret };
  }

  private entriesOf(goal: CapturedGoal): [string, string][] {
    const system = this.systems.get(goal.system) as System;
    return Object.entries(goal.fields).flatMap(([field, value]): [string, string][] => {
      if (field === 'exists') return value ? [] : [[field, 'false']];
      const bytes = system.fields.get(field)?.content ? this.captured.contents.get(String(value)) : undefined;
      const entry = bytes ? this.content(goal, system, field, bytes) : this.value(goal, field, value);
      if (typeof entry !== 'string') return [entry];
      this.omitted.push({ address: formatAddress(goal), field, why: entry });
      return [];
    });
  }

  /** The entry, or why there is none. */
  private value({ secret }: CapturedGoal, field: string, value: Json): [string, string] | string {
    const isSecret = secret.includes(field);
    if (isSecret && this.encrypt)
      return typeof value === 'string'
        ? [field, blockText(this.encrypt(Buffer.from(value)), '!vault ')]
        : 'It is secret, and a vault holds only text.';
    this.holdsSecret ||= isSecret;
    return [field, valueText(value)];
  }

  private content(goal: CapturedGoal, system: System, field: string, bytes: Buffer): [string, string] | string {
    const source = [...system.fields.values()].find(({ schema }) => schema['x-source'] === field)?.name;
    const isSecret = goal.secret.includes(field);
    const encrypt = isSecret ? this.encrypt : undefined;
    if (bytes.length === 0) return [field, '""'];
    // A source that is a vault would be decrypted on its way.
    if (!source || (isVault(bytes) && !encrypt))
      return isUtf8(bytes) ? this.value(goal, field, bytes.toString()) : 'It is not text, and no source can give it.';
    if (encrypt && bytes.length > MAX_PLAINTEXT_BYTES) return 'It is secret, and too large for a vault.';
    const name = this.names.for(goal);
    if (!isSecret && LIKE_A_PASSWORD.test(bytes.toString())) this.suspect.push(name);
    this.files.set(name, { data: encrypt?.(bytes) ?? bytes, isPrivate: isSecret && !encrypt });
    return [source, inlineText(name)];
  }
}

function goalText({ key, fields }: CapturedGoal, entries: readonly (readonly [string, string])[]): string {
  const start = keyText(key);
  if (entries.every(([field]) => field === 'exists')) return `${start} ${fields.exists ? 'present' : 'absent'}`;
  const pairs = entries.map(([field, text]) => `${inlineText(field)}: ${text}`);
  const line = `${start} {${pairs.join(', ')}}`;
  return line.length <= WIDEST_GOAL && !line.includes('\n') ? line : `${start}\n${indented(pairs.join('\n'))}`;
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}
