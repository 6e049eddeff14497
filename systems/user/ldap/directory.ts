import { groupBy } from '../../../core/collections.ts';
import { type ActionDefinition, type Body, type Call, GoalError } from '../../../core/definition.ts';
import type { Json } from '../../../core/json.ts';
import type { Script } from '../../../core/script.ts';
import { Unknown } from '../../../core/state.ts';
import { tools } from '../../shared/contracts.ts';
import { sectionsOf } from '../../shared/output.ts';
import type { Entry } from '../entries.ts';
import directoryText from './directory.sh';
import { type Change, escaped, type Item, itemsOf, valueIn, valuesOf } from './ldif.ts';

export const CLIENTS = tools('ldapsearch', 'ldapmodify');

/** RFC 2307's class for each kind of account, and the attribute that holds its name. */
const KINDS = { user: ['posixAccount', 'uid'], group: ['posixGroup', 'cn'] } as const;
export type Kind = keyof typeof KINDS;

/** Past this many values, a filter would not fit in an argument, and all entries of the kind are asked for. */
const MOST_VALUES = 300;

/** A filter for the entries of a kind that have one of the values. Without values, for all of them. */
export function matching(kind: Kind, attribute: string, values?: readonly Json[]): string {
  const [objectClass, name] = KINDS[kind];
  const terms = values?.map((value) => `(${attribute}=${escaped(String(value))})`);
  const test = !terms || terms.length > MOST_VALUES ? `(${name}=*)` : terms.join('') || '(!(objectClass=*))';
  return `(&(objectClass=${objectClass})(|${test}))`;
}

interface Search {
  readonly filters: readonly string[];
  /** Beside the names and the numbers. */
  readonly attributes?: string;
  /** Entries of this kind that share a gid with one that is found are wanted too. */
  readonly related?: Kind;
}

/** An observer's script: `local` prints the host's own accounts, and then the directory is asked. */
export function searching(local: Script, { filters, attributes = '', related }: Search): Script {
  return {
    ...local,
    text: `${local.text}\n${directoryText}\nobserve_directory`,
    env: {
      ...local.env,
      filter: `(|${filters.join('')})`,
      attributes: `objectClass uid cn uidNumber gidNumber ${attributes}`,
      related: related ? KINDS[related][0] : '',
    },
  };
}

/** The accounts of one kind that an observer found in the directory. */
export class Accounts {
  readonly items: readonly Item[];
  private readonly named: readonly (readonly [name: string, item: Item])[];
  private readonly alike: ReadonlyMap<string, Accounts['named']>;

  constructor(
    output: Buffer,
    private readonly kind: Kind,
  ) {
    const [objectClass, attribute] = KINDS[kind];
    this.items = itemsOf(sectionsOf(output)('directory')).filter((item) =>
      valuesOf(item, 'objectClass').some((each) => each.toLowerCase() === objectClass.toLowerCase()),
    );
    this.named = this.items.flatMap((item) => valuesOf(item, attribute).map((name) => [name, item] as const));
    this.alike = groupBy(this.named, ([name]) => name.toLowerCase());
  }

  get(name: string): Item | undefined {
    return this.alike.get(name.toLowerCase())?.find(([spelt]) => spelt === name)?.[1];
  }

  /** The directory ignores case, and does not see to it that names are unique. */
  doubtAbout(name: string): Unknown | undefined {
    const found = this.alike.get(name.toLowerCase()) ?? [];
    if (found.length <= 1 && found.every(([spelt]) => spelt === name)) return undefined;
    const which = found.map(([, { dn }]) => dn).join(' and ');
    return new Unknown(`the directory has ${which}, ${found.length > 1 ? 'which share the name' : 'in another case'}`);
  }

  /** As the lines of /etc/passwd or /etc/group would have them. */
  entries(): Entry[] {
    return this.named.map(([name, item]) => [
      name,
      'x',
      ...(this.kind === 'user'
        ? ['uidNumber', 'gidNumber', 'gecos', 'homeDirectory', 'loginShell'].map((each) => valueIn(item, each))
        : [valueIn(item, 'gidNumber'), valuesOf(item, 'memberUid').join(',')]),
    ]);
  }
}

/** What the bodies know of an account. */
export interface Detail {
  readonly item?: Item | undefined;
  /** The numbers that goals declare, for an account that is to be made. */
  readonly declared?: unknown;
  readonly groups?: Accounts;
  /** The host or the directory has a group of the user's name. */
  readonly hasNamesake?: boolean;
}

export function detailOf({ detail }: Call): Detail {
  return (detail ?? {}) as Detail;
}

export function itemOf(call: Call): Item {
  const { item } = detailOf(call);
  if (!item) throw new Error(`the directory has no entry for ${call.args.name}`);
  return item;
}

/** Where a new account goes. */
export function placeOf(kind: Kind, name: Json | undefined, { settings = {} }: Call): string {
  return `${KINDS[kind][1]}=${escaped(String(name))},${settings[`${kind}s`]},${settings.base}`;
}

export function bodies(changesOf: (call: Call) => readonly Change[]): ActionDefinition {
  const body =
    (command: string, direction: 0 | 1): Body =>
    (call) => {
      const changes = changesOf(call);
      const { declared } = detailOf(call);
      return {
        text: `${directoryText}\n${command} "$@"`,
        args: Array.isArray(declared) ? declared.map(String) : [],
        env: {
          count: String(changes.length),
          group_filter: matching('group', 'cn', [call.args.group ?? call.args.name ?? '']),
          group: String(call.args.group ?? call.args.name),
        },
        files: { changes: changes.map((change) => change[direction]).join('\n') },
      };
    };
  return { save: body('save_entries', 0), run: body('change_directory', 0), undo: body('undo_changes', 1) };
}

export function refuseField(field: string, reason: string, hint = 'Leave it out.'): never {
  throw new GoalError(`An LDAP directory cannot do \`${field}\`: ${reason}.`, { field, hint });
}

export function checkNotSystem(system: Json | undefined): void {
  if (system === true) refuseField('system', "system accounts are each host's own");
}
