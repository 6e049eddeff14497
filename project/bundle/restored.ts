import { digestOf } from '../../core/contents.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Secrets } from '../../core/secrets.ts';
import { NOT_BUNDLED } from '../controller.ts';
import { merge } from '../inventory/merge.ts';
import type { Host, Inventory, Variable, Variables } from '../inventory/model.ts';
import { taint } from '../jinja/meter.ts';
import { Float, type Scalar, Secret, Timestamp, toJson, Unsafe, type Value } from '../values.ts';
import type { Vault } from '../vault/index.ts';
import type {
  Manifest,
  StoredHost,
  StoredMap,
  StoredScalar,
  StoredValue,
  StoredVariable,
  StoredVariables,
} from './model.ts';

export function notBundled(what: string): never {
  throw new InputError({
    kind: NOT_BUNDLED,
    message: `A role reads ${what}, which this host's bundle does not hold.`,
    sources: [],
    hint: "It was left out as another host's, or could not be foreseen. Name it outright in the role, and bundle again.",
  });
}

/** What a bundle holds of a map. It never passes off a key that was left out as one that is not there. */
class PartialMap<K extends Scalar, V, S> extends Map<K, V> {
  private readonly listed: ReadonlySet<Scalar> | undefined;
  private readonly absent: ReadonlySet<Scalar>;

  constructor(
    stored: StoredMap<S>,
    private readonly label: string,
    restore: (value: S, key: string) => V,
    private readonly isSecret = false,
  ) {
    super(stored.read.map(([key, value]) => [scalarOf(key) as K, restore(value, String(scalarOf(key)))]));
    this.listed = stored.keys && new Set(stored.keys.map(scalarOf));
    this.absent = new Set(stored.absent.map(scalarOf));
  }

  override get(key: K): V | undefined {
    return this.has(key) && !super.has(key) ? this.lacks(key) : super.get(key);
  }

  override has(key: K): boolean {
    if (this.isSecret) taint();
    if (super.has(key)) return true;
    return this.listed?.has(key) ?? (this.absent.has(key) ? false : this.lacks(key));
  }

  override keys(): MapIterator<K> {
    if (this.isSecret) taint();
    return [...(this.listed ?? notBundled(`all of ${this.label}`))].values() as MapIterator<K>;
  }

  private lacks(key: K): never {
    return notBundled(`${this.isSecret ? 'a key' : `"${key}"`} of ${this.label}`);
  }
}

function scalarOf(stored: StoredScalar): Scalar {
  return typeof stored === 'object' && stored !== null ? BigInt(stored.integer) : stored;
}

/** Turns a bundle's variables into those of an inventory again. */
export class Restorer {
  constructor(
    private readonly vault: Vault,
    private readonly secrets: Secrets,
  ) {}

  inventory({ inventory: stored, host: name }: Manifest): Inventory {
    const { definitions, user, managed } = stored;
    const hostOf = (host: StoredHost, key: string): Host => {
      const [variables, magic] = [host.variables, host.magic].map((each) =>
        this.variables(each, `the variables of ${key}`),
      ) as [Variables, Variables];
      return {
        name: key,
        groupNames: () => [toJson(magic.get('group_names')?.value ?? [])].flat().map(String),
        variables: () => variables,
        magicVariables: () => magic,
        definitions: (variable) =>
          (key === name ? (definitions[variable] ?? []) : []).map((each) => this.variable(each, variable)),
      };
    };
    const hosts = new PartialMap<string, Host, StoredHost>(stored.hosts, 'the hosts', hostOf);
    const groups = new PartialMap<string, readonly string[], readonly string[]>(
      stored.groups,
      'the groups',
      (names) => names,
    );
    const setting = managed && this.variable(managed, 'ansible_managed');
    return {
      implicit: false,
      hosts,
      host: (other) => hosts.get(other),
      groups: () => groups,
      select: (pattern) => (pattern === undefined ? [hosts.get(name) as Host] : notBundled(`the hosts "${pattern}"`)),
      extraVariables: this.variables(stored.extra, 'the variables of -e'),
      extraDefinitions: [],
      config: {
        connection: new Map(user ? [['ansible_user', this.variable(user, 'ansible_user')]] : []),
        managed: setting && { ...setting, value: String(toJson(setting.value)) },
      },
      warnings: [],
    };
  }

  variables(stored: StoredVariables, label: string): Variables {
    return new PartialMap<string, Variable, StoredVariable>(stored, label, (each, name) => this.variable(each, name));
  }

  private variable(stored: StoredVariable, name: string): Variable {
    const source = { file: stored.file, line: stored.line };
    if ('value' in stored) return { value: this.value(stored.value, name), source };
    const parts = stored.parts.map((part) => ({ ...this.variable(part, name), name }));
    return merge(parts, { value: null, source }, stored.policy);
  }

  /** `name` is the nearest key, by which a vault tells a password from a setting. */
  private value(stored: StoredValue, name: string): Value {
    if (typeof stored !== 'object' || stored === null || 'integer' in stored) return scalarOf(stored);
    if ('float' in stored) return new Float(Number(stored.float));
    if ('unsafe' in stored) return new Unsafe(stored.unsafe);
    if ('timestamp' in stored) return new Timestamp(stored.timestamp);
    if ('list' in stored) return stored.list.map((item) => this.value(item, name));
    if ('map' in stored)
      return new PartialMap(stored.map, `"${name}"`, (item, key) => this.value(item, key), stored.isSecret);
    if ('secret' in stored) return this.vault.conceal(this.value(stored.secret, name), name);
    if ('withheld' in stored) return new Secret(() => notBundled(`the secret "${name}"`), '');
    const reveal = (): string => {
      this.secrets.add(stored.inline);
      return stored.inline;
    };
    return new Secret(reveal, digestOf(stored.inline));
  }
}
