import { entry, groupBy, mapValues } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import type { SystemDefinition } from '../../core/definition.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import { type Address, addressMatcher, type Fields, formatAddress, isGlob, parseAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import { checked } from '../checked.ts';
import { Findings } from '../findings.ts';
import type { Written } from '../written.ts';

const TEXT = { type: 'string' };
/** Each suggestion compares with every declared address. */
const MOST_SUGGESTIONS = 20;

export interface Pattern {
  readonly text: string;
  readonly written: Written;
}

/** A goal whose `requires` is still as it was written. */
export interface Draft {
  readonly goal: Goal;
  readonly requires: readonly Pattern[];
  /** The addresses of the goal that was expanded into it. */
  readonly within?: readonly string[];
  /** For a part of a composed resource: what that requires. */
  readonly inherited?: readonly Pattern[];
}

/** A goal that is written, but switched off or faulty. Where its key is not known, `key` is a glob. */
export interface Dormant extends Address {
  readonly label: string;
  readonly known: boolean;
  /** It is a `known_as`, which names nothing on the host. */
  readonly isAlias?: boolean;
  /** The fields that it would claim. */
  readonly fields: readonly string[];
}

/** Stands for goals that could not be read, so that whatever requires them is not blamed as well. */
export function unread(system = '*', key = '*'): Dormant {
  return { system, key: globOf(key), label: globOf(key), known: false, fields: [] };
}

/** Whatever a key may render to. */
export function globOf(template: string): string {
  return template.replace(/\{[{%#].*[}%#]\}/s, '*');
}

/** The address patterns in a final value, each of a system that there is. */
export function patternsOf(written: Written, name: string, systems: Systems): Pattern[] {
  const findings = new Findings();
  const patterns = written.items().flatMap((item) => findings.attempt(() => patternOf(item, name, systems)) ?? []);
  findings.refuse();
  return patterns;
}

function patternOf(written: Written, name: string, systems: Systems): Pattern {
  const hint = 'An address is SYSTEM:KEY, with no space after the colon.';
  if (written.value instanceof Map)
    throw written.error('invalid_address', `"${name}" takes addresses, not a map.`, hint);
  const text = String(checked(written, TEXT, name));
  const system = parseAddress(text)?.system;
  if (system === undefined) throw written.error('invalid_address', `"${text}" is not an address.`, hint);
  if (isGlob(system) ? [...systems.keys()].some(addressMatcher(system)) : systems.has(system)) return { text, written };
  throw written.error('unknown_system', `There is no system "${system}".`, suggest(system, systems.keys(), 'systems'));
}

/** Resolves the addresses that goals name, as they are written, to the canonical keys of one host's goals. */
export class Links {
  /** Both the written and the canonical address of every goal. */
  private index: Map<string, Address[]> | undefined;
  private readonly matches = new Map<string, readonly Address[]>();
  private sleeping: { addresses: Set<string>; globs: ((address: string) => boolean)[] } | undefined;
  private readonly implementedKeys = new Map<SystemDefinition, Set<string>>();
  private suggestions = 0;

  constructor(
    private readonly drafts: readonly Draft[],
    private readonly dormant: readonly Dormant[],
    private readonly systems: Systems,
  ) {}

  goals(findings: Findings): Goal[] {
    const watchFields = new Map(
      Array.from(this.systems, ([name, { fields }]) => [name, [...fields.values()].filter(({ watch }) => watch)]),
    );
    return this.drafts.map(({ goal, requires, inherited = [] }) => {
      const watches = watchFields.get(goal.system)?.some(({ name }) => name in goal.fields || name in goal.inputs);
      if (requires.length + inherited.length === 0 && !watches) return goal;
      const system = this.systems.get(goal.system);
      return {
        ...goal,
        fields: this.withWatched(goal.fields, system),
        inputs: this.withWatched(goal.inputs, system),
        requires: [
          ...new Set([
            ...goal.requires,
            ...requires.flatMap((pattern) => this.required(pattern, goal, findings)),
            ...this.requiredOfPart(inherited, goal, findings),
          ]),
        ],
      };
    });
  }

  /** A pattern that names nothing is a problem, unless it names a goal that is switched off. */
  named({ text, written }: Pattern, findings: Findings): readonly Address[] {
    const found = this.resolve(text);
    if (found.length > 0 || this.namesDormant(text) || this.mayNameLater(text)) return found;
    const near = this.suggestions++ < MOST_SUGGESTIONS ? didYouMean(text, this.writtenAddresses()) : undefined;
    const hint = near ?? 'Declare it in this role, or include the role that does under "roles".';
    findings.add([written.problem('unknown_address', `"requires" names ${text}, which no role declares.`, hint)]);
    return [];
  }

  private required(pattern: Pattern, goal: Goal, findings: Findings): Address[] {
    const found = this.named(pattern, findings);
    const others = found.filter(({ system, key }) => system !== goal.system || key !== goal.key);
    if (found.length > 0 && others.length === 0 && !isGlob(pattern.text)) {
      findings.add([pattern.written.problem('invalid_goal', `${pattern.text} requires itself.`)]);
    }
    return others;
  }

  /** A part that several resources share, such as their server, does not wait for what only one of them requires. */
  private requiredOfPart(patterns: readonly Pattern[], goal: Goal, findings: Findings): Address[] {
    const found = patterns.flatMap((pattern) => this.named(pattern, findings));
    if (found.length === 0) return [];
    const address = formatAddress(goal);
    const whole = goal.via?.address ?? '';
    const isShared = this.drafts.some(
      ({ goal: other }) => other.via?.address !== whole && formatAddress(other) === address,
    );
    const fellows = new Set(this.addresses().get(whole));
    return isShared ? [] : found.filter((required) => !fellows.has(required));
  }

  private writtenAddresses(): string[] {
    const sleeping = this.dormant.filter(({ known }) => known).map(({ system, label }) => `${system}:${label}`);
    return [...this.addresses().keys(), ...sleeping];
  }

  private withWatched(fields: Fields, system: System | undefined): Fields {
    return mapValues(fields, (value, name): Json => {
      if (!system?.fields.get(name)?.watch) return value;
      return [...new Set(elementsOf(value).flatMap((pattern) => this.watched(String(pattern))))];
    });
  }

  /** A glob stays, beside the goals that it matches only by their written keys. */
  private watched(pattern: string): string[] {
    const found = this.resolve(pattern).map(formatAddress);
    const isAlias = (): boolean => this.dormant.some((each) => each.isAlias && formatAddress(each) === pattern);
    if (!isGlob(pattern)) return found.length > 0 || isAlias() ? found : [this.canonical(pattern)];
    const matches = addressMatcher(pattern);
    return [pattern, ...found.filter((address) => !matches(address))];
  }

  private resolve(pattern: string): readonly Address[] {
    return entry(this.matches, pattern, () => {
      const index = this.addresses();
      const exact = index.get(pattern);
      if (!isGlob(pattern)) return exact ?? index.get(this.canonical(pattern)) ?? [];
      const matches = addressMatcher(pattern);
      return exact ?? [...new Set([...index.keys()].filter(matches).flatMap((text) => index.get(text) ?? []))];
    });
  }

  /** For a key that is spelt otherwise than its goal's, such as a path with a slash at its end. */
  private canonical(text: string): string {
    const address = parseAddress(text);
    if (!address) return text;
    return formatAddress({ ...address, key: canonicalKey(address.key, this.systems.get(address.system)?.definition) });
  }

  /** Until the host's implementation of a system is chosen, any of them may take two keys for the same. */
  private mayNameLater(text: string): boolean {
    const { system: name = '', key = '' } = parseAddress(text) ?? {};
    const { implementation, implementations = [] } = this.systems.get(name) ?? {};
    if (implementation !== undefined) return false;
    return implementations.some(({ definition }) => {
      const keys = entry(this.implementedKeys, definition, () => {
        const declared = [...this.drafts.map(({ goal }) => goal), ...this.dormant].filter(
          ({ system }) => system === name,
        );
        return new Set(declared.map((goal) => canonicalKey(goal.key, definition)));
      });
      return isGlob(key) ? [...keys].some(addressMatcher(key)) : keys.has(canonicalKey(key, definition));
    });
  }

  private namesDormant(pattern: string): boolean {
    this.sleeping ??= {
      addresses: new Set(this.dormant.flatMap(({ system, key, label }) => [`${system}:${key}`, `${system}:${label}`])),
      globs: this.dormant.filter(({ known }) => !known).map((goal) => addressMatcher(formatAddress(goal))),
    };
    const { addresses, globs } = this.sleeping;
    if (addresses.has(pattern) || addresses.has(this.canonical(pattern))) return true;
    return (
      globs.some((matches) => matches(pattern)) || (isGlob(pattern) && [...addresses].some(addressMatcher(pattern)))
    );
  }

  private addresses(): ReadonlyMap<string, Address[]> {
    if (this.index) return this.index;
    const index = new Map<string, Address[]>();
    for (const [text, drafts] of groupBy(this.drafts, ({ goal }) => formatAddress(goal))) {
      const address = parseAddress(text);
      if (!address) continue;
      const names = new Set([text]);
      for (const { goal, within } of drafts) {
        if (goal.label !== undefined) names.add(`${goal.system}:${goal.label}`);
        for (const name of within ?? []) names.add(name);
      }
      for (const name of names) entry(index, name, () => []).push(address);
    }
    this.index = index;
    return index;
  }
}

/** A system that refuses the key, or needs fields beside it, leaves it as it is. */
function canonicalKey(key: string, definition: SystemDefinition | undefined): string {
  try {
    return definition?.normalize?.({ key, fields: { exists: true } }).key ?? key;
  } catch {
    return key;
  }
}
