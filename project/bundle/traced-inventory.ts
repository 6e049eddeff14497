import type { ResolvedHost } from '../inventory/host.ts';
import type { LoadedInventory } from '../inventory/index.ts';
import type { Host, Inventory, Variable, Variables } from '../inventory/model.ts';
import { PASSWORD_VARIABLE } from '../text.ts';
import type { StoredHost, StoredInventory, StoredVariable } from './model.ts';
import type { Privacy } from './privacy.ts';
import { type Traced, TracedMap, traceVariable, wholeVariable } from './traced.ts';
import { refuse } from './undecided.ts';

const LOGIN_KEY = /^ansible_(?:ssh_)?private_key$/;

export type TracedVariables = TracedMap<string, Variable, Variable, StoredVariable>;

export function isCredential(name: string): boolean {
  return PASSWORD_VARIABLE.test(name) || LOGIN_KEY.test(name);
}

/** An inventory that notes what one host's roles read of it. */
export class TracedInventory implements Inventory {
  readonly implicit = false;
  readonly warnings = [];
  readonly extraDefinitions = [];
  readonly hosts: TracedMap<string, ResolvedHost, Host, StoredHost>;
  readonly extraVariables: TracedVariables;
  readonly config: Inventory['config'];
  private readonly members: TracedMap<string, readonly string[], readonly string[], readonly string[]>;

  constructor(
    private readonly whole: LoadedInventory,
    private readonly own: string,
    private readonly privacy: Privacy,
  ) {
    const hosts = { get: (name: string) => whole.host(name), keys: () => whole.hosts.keys() };
    this.hosts = new TracedMap(hosts, (host) => this.traceHost(host));
    this.members = new TracedMap(whole.groups(), (names) => ({ value: names, stored: () => names }));
    this.extraVariables = this.traceVariables(whole.extraVariables);
    this.config = whole.config;
  }

  host(name: string): Host | undefined {
    return this.hosts.get(name);
  }

  groups(): ReadonlyMap<string, readonly string[]> {
    return this.members;
  }

  select(pattern?: string): readonly Host[] {
    return this.whole.select(pattern);
  }

  stored(definitions: StoredInventory['definitions']): StoredInventory {
    const { connection, managed } = this.config;
    const user = connection.get('ansible_user');
    return {
      hosts: this.hosts.stored(),
      groups: this.members.stored(),
      extra: this.extraVariables.stored(),
      definitions,
      ...(user && { user: wholeVariable(user) }),
      ...(managed && { managed: wholeVariable(managed) }),
    };
  }

  private traceHost(host: ResolvedHost): Traced<Host, StoredHost> {
    const variables = this.traceVariables(host.variables(), host);
    const magic = this.traceVariables(host.magicVariables(), host);
    return {
      value: {
        name: host.name,
        groupNames: () => host.groupNames(),
        definitions: () => [],
        variables: () => variables,
        magicVariables: () => magic,
      },
      stored: () => ({ variables: variables.stored(), magic: magic.stored() }),
    };
  }

  private traceVariables(variables: Variables, host?: ResolvedHost): TracedVariables {
    const other = host?.name === this.own ? undefined : host?.name;
    const keys = (): Iterable<string> =>
      other === undefined
        ? variables.keys()
        : refuse(`This reads all the variables of ${other}, another host.`, 'Name the ones that it needs.');
    const traced = new TracedMap({ get: (name: string) => variables.get(name), keys }, (variable, name) => {
      if (isCredential(name)) refuse(`This reads ${name}, and no bundle holds what the controller logs in with.`);
      if (other !== undefined) this.privacy.readOfOthers.add(`${other}.${name}`);
      return traceVariable(variable, name, this.privacy.watcher(host?.name), () => host?.policyOf(name) ?? 'replace');
    });
    // With their names, the host can tell a variable that is undefined from one that was left out.
    if (other === undefined) traced.keys();
    return traced;
  }
}
