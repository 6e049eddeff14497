import { filterEntries } from '../../core/collections.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Outlook } from '../../core/site.ts';
import { type Fields, type Resource, Unknown, Unobserved } from '../../core/state.ts';
import { type Field, factsAddress, type Systems } from '../../core/system.ts';
import { fail } from '../jinja/errors.ts';
import { fromValue } from '../jinja/python/data.ts';
import { LazyDict } from '../jinja/python/lazy.ts';
import { type Py, Undefined } from '../jinja/python/types.ts';
import { fromJson, type Scalar } from '../values.ts';
import type { Session } from './session.ts';

/** Ansible's variables that are often left unset. Asking for one is no reason to gather a host's facts. */
const SETTING =
  /^((ssh|become|sudo|su|winrm|psrp|python|shell|play|run|skip|loop|role|parent)(_.*)?|user|host|port|pass|password|connection|timeout|pipelining|local|limit|forks|verbosity|diff_mode|config_file|remote_tmp|search_path|network_os)$/;
/** The kernel's limit on the name of a network interface. */
const LONGEST_SPREAD_NAME = 15;

function factFields(systems: Systems | undefined): ReadonlyMap<string, Field> {
  const address = systems && factsAddress(systems);
  return (address && systems.get(address.system)?.fields) ?? new Map();
}

/** Keeps one host's volatile facts as they were first seen, so that what prints the time is the same at every stage. */
export class SteadyFacts {
  private first: Fields | undefined;

  outlook(real: Outlook): Outlook {
    const { view, systems } = real;
    const address = factsAddress(systems);
    const fields = factFields(systems);
    const get: Outlook['view']['get'] = (system, key) => {
      const seen = view.get(system, key);
      if (system !== address?.system || key !== address.key || !seen || seen instanceof Unknown) return seen;
      this.first ??= filterEntries(seen, (name) => fields.get(name)?.volatile ?? false);
      return { ...seen, ...this.first };
    };
    return { systems, factsOf: (other) => real.factsOf(other), view: { get, keys: (system) => view.keys(system) } };
  }
}

/** One host's facts. Nothing is gathered until one of them is read. */
export class Facts {
  constructor(
    private readonly session: Session,
    private readonly host: string,
  ) {}

  /** The facts that a host may have. */
  names(): string[] {
    return this.fields(false).filter((name) => name !== 'exists');
  }

  get(name: Scalar): Py | undefined {
    if (typeof name !== 'string') return undefined;
    const isField = this.names().includes(name);
    if (!isField && (name.length > LONGEST_SPREAD_NAME || SETTING.test(name) || this.fields(true).length === 0))
      return undefined;
    const resource = this.resource(isField ? name : undefined);
    if (!resource) return new Undefined(`The facts of ${this.host} are not gathered yet.`);
    const value = isField ? resource[name] : this.spread(resource).get(name);
    return value === undefined ? undefined : fromValue(fromJson(value));
  }

  all(): LazyDict {
    return new LazyDict({
      get: (name) => this.get(name),
      has: (name) => this.get(name) !== undefined,
      keys: () => {
        const resource = this.resource();
        const names = new Set([...this.names(), ...this.spread(resource).keys()]);
        return resource ? [...names].filter((name) => this.get(name) !== undefined) : [];
      },
    });
  }

  private fields(spread: boolean): string[] {
    return [...factFields(this.session.options.outlook?.systems).values()]
      .filter(({ schema }) => (schema['x-spread'] === true) === spread)
      .map(({ name }) => name);
  }

  /** The facts whose names only the host knows. */
  private spread(resource: Resource | undefined): Map<string, Json> {
    const holders = this.fields(true).map((name) => resource?.[name]);
    return new Map(holders.flatMap((holder) => (isObject(holder) ? Object.entries(holder) : [])));
  }

  private resource(field?: string): Resource | undefined {
    const { outlook, host: own } = this.session.options;
    const address = outlook && factsAddress(outlook.systems);
    if (!address) return undefined;
    const isOwn = this.host === own.name;
    const seen = isOwn ? outlook.view.get(address.system, address.key) : outlook.factsOf(this.host);
    if (isOwn) this.session.noteRead({ ...address, ...(field && { field }) });
    if (seen instanceof Unknown) fail(`The facts of ${this.host} are unknown: ${seen.reason}.`);
    if (!seen && isOwn) throw new Unobserved([address]);
    if (!seen) this.session.wantFacts(this.host);
    return seen;
  }
}
