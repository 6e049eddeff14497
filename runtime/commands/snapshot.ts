import { stateSchema } from '../../core/compile/index.ts';
import { InputError } from '../../core/diagnostics.ts';
import { isObject } from '../../core/json.ts';
import { validate } from '../../core/schema/index.ts';
import type { Site } from '../../core/site.ts';
import { type Resource, Unknown } from '../../core/state.ts';
import { HostFailure } from '../failure.ts';
import { bindHost, madeIn } from '../implementations.ts';
import type { Host } from '../intent.ts';
import { Declarer, factsIn } from '../intents/declare.ts';
import type { Entry, Ledger } from '../ledger/model.ts';
import { HostState, type Interest } from '../observe/state.ts';
import type { RunOptions } from '../report.ts';
import { isCovered, type Portable, readPortable, Veil } from './portable.ts';

const SNAPSHOT_FORMAT = 1;

export interface HostSnapshot {
  readonly user: string;
  readonly stateDir: string;
  /** `system → key → field`. An absent resource is there too, with `exists: false`; one that is missing is unknown. */
  readonly state: { readonly [system: string]: { readonly [key: string]: Resource } };
  /** The systems of which it holds every resource. */
  readonly listed: readonly string[];
  /** The goals that the resources were observed for. */
  readonly interests: readonly Interest[];
  readonly ledger: Omit<Ledger, 'entries'> & { readonly entries: readonly Entry[] };
}

export interface Snapshot extends Portable {
  readonly hosts: { readonly [name: string]: HostSnapshot };
}

/** All that has been observed of a host, after listing every system that can be listed. */
export async function capture(
  { state, ledger }: Host,
  place: Pick<HostSnapshot, 'user' | 'stateDir'>,
): Promise<HostSnapshot> {
  const enumerable = [...state.systems.values()].filter((system) => system.enumerable).map(({ name }) => name);
  await state.observe(enumerable.map((system) => ({ system })));
  const seen = [...state.addresses()].filter((address) => state.resource(address));
  const systems = [...new Set(seen.map(({ system }) => system))];
  const resourcesOf = (name: string): [string, Resource][] =>
    seen.filter(({ system }) => system === name).map((address) => [address.key, state.resource(address) as Resource]);
  return {
    ...place,
    state: Object.fromEntries(systems.map((name) => [name, Object.fromEntries(resourcesOf(name))])),
    listed: enumerable.filter((name) => Array.isArray(state.keys(name))),
    interests: seen.map((address) => state.interestIn(address)).filter(({ fields }) => Object.keys(fields).length > 0),
    ledger: { ...ledger, entries: [...ledger.entries.values()] },
  };
}

export function snapshotOf(hosts: Snapshot['hosts'], site: Site): Snapshot {
  const veil = new Veil(site.secrets);
  return { ordain: 'snapshot', format: SNAPSHOT_FORMAT, salt: veil.salt, hosts: veil.cover(hosts) };
}

/** Hosts as a snapshot holds them, to plan with and never to contact. */
export class Offline {
  readonly declarer: Declarer;
  private readonly snapshot: Snapshot;

  constructor(
    private readonly file: string,
    private readonly site: Site,
    private readonly options: RunOptions,
  ) {
    this.snapshot = readPortable<Snapshot>(file, 'snapshot', SNAPSHOT_FORMAT);
    this.declarer = new Declarer(async (name) =>
      factsIn(this.saved(name) && this.load(name, this.saved(name) as HostSnapshot).state),
    );
  }

  saved(name: string): HostSnapshot | undefined {
    const { hosts } = this.snapshot;
    return isObject(hosts) && Object.hasOwn(hosts, name) ? hosts[name] : undefined;
  }

  async host(name: string): Promise<Host> {
    const saved = this.saved(name);
    const hint = `Take one that does: ordain snapshot -l ${name}`;
    if (!saved)
      throw new HostFailure('undecided', {
        kind: 'not_in_snapshot',
        message: `The snapshot does not hold ${name}.`,
        hint,
      });
    const host = this.load(name, saved);
    if (!isCovered(saved)) return host;
    const { goals } = await this.declarer.declare(host);
    return this.load(name, new Veil(this.site.secrets, this.snapshot.salt).uncover(saved, goals));
  }

  private load(name: string, saved: HostSnapshot): Host {
    const { site, options } = this;
    const state = new HostState(site.systems, site.secrets);
    try {
      state.takeInterest(saved.interests);
      for (const system of new Set([...Object.keys(saved.state), ...saved.listed])) {
        const resources = Object.entries(saved.state[system] ?? {}).map(
          ([key, resource]) => [key, { resource: this.checked(system, resource) }] as const,
        );
        state.record(system, resources, saved.listed.includes(system));
      }
      const facts = factsIn(state);
      const entries = new Map(saved.ledger.entries.map((entry) => [`${entry.system}:${entry.key}`, entry]));
      const ledger = { ...saved.ledger, entries };
      state.systems = bindHost(site.systems, facts instanceof Unknown ? {} : facts, site.choices(name), [
        madeIn(ledger),
      ]);
      return { name, site, options, state, ledger };
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      const message = `This snapshot cannot be used: what it holds of ${name} is not as Ordain saved it.`;
      throw new InputError({
        kind: 'bad_snapshot',
        message,
        hint: 'Make a new one with ordain snapshot.',
        sources: [{ file: this.file, line: 1 }],
      });
    }
  }

  private checked(name: string, resource: Resource): Resource | Unknown {
    const system = this.site.systems.get(name);
    const [issue] = system && !isCovered(resource) ? validate(stateSchema(system), resource) : [];
    return issue ? new Unknown(`the snapshot's entry breaks the schema: ${issue.message}`, 'snapshot') : resource;
  }
}
