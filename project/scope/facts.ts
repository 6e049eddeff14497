import { type Resource, Unknown, Unobserved } from '../../core/state.ts';
import { factsAddress } from '../../core/system.ts';
import { fail } from '../jinja/errors.ts';
import { fromValue } from '../jinja/python/data.ts';
import { LazyDict } from '../jinja/python/lazy.ts';
import { type Py, Undefined } from '../jinja/python/types.ts';
import { fromJson, type Scalar } from '../values.ts';
import type { Session } from './session.ts';

/** One host's facts. Nothing is gathered until one of them is read. */
export class Facts {
  constructor(
    private readonly session: Session,
    private readonly host: string,
  ) {}

  /** The facts that a host may have. */
  names(): string[] {
    const systems = this.session.options.outlook?.systems;
    const address = systems && factsAddress(systems);
    const fields = address && systems.get(address.system)?.fields;
    return [...(fields?.keys() ?? [])].filter((name) => name !== 'exists');
  }

  get(name: Scalar): Py | undefined {
    if (typeof name !== 'string' || !this.names().includes(name)) return undefined;
    const resource = this.resource(name);
    if (!resource) return new Undefined(`The facts of ${this.host} are not gathered yet.`);
    const value = resource[name];
    return value === undefined ? undefined : fromValue(fromJson(value));
  }

  all(): LazyDict {
    return new LazyDict({
      get: (name) => this.get(name),
      has: (name) => this.get(name) !== undefined,
      keys: () => {
        const resource = this.resource();
        return this.names().filter((name) => resource?.[name] !== undefined);
      },
    });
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
