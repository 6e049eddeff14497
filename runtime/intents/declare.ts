import { entry } from '../../core/collections.ts';
import type { Declaration } from '../../core/goal.ts';
import type { Site } from '../../core/site.ts';
import { formatAddress, type Resource, Unknown, Unobserved, type View } from '../../core/state.ts';
import { factsAddress, IMAGE_FACT } from '../../core/system.ts';
import { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import type { Aim, Host } from '../intent.ts';
import type { HostState } from '../observe/state.ts';
import { Slots } from '../slots.ts';
import { forImage } from './image.ts';

const FACT_LOGINS = 20;

type FactSource = (host: string) => Promise<Resource | Unknown>;

/** Gives the project what it asks to see, while it declares a host. Other hosts' facts are gathered once, on demand. */
export class Declarer {
  private readonly known = new Map<string, Resource | Unknown>();
  private readonly gathering = new Map<string, Promise<void>>();
  private readonly slots = new Slots(FACT_LOGINS);

  constructor(private readonly source: FactSource) {}

  factsOf = (host: string): Resource | Unknown | undefined => this.known.get(host);

  declare = async ({ site, name, state }: Host): Promise<Declaration & Pick<Aim, 'read'>> => {
    const read = new Set<string>();
    const view: View = {
      get(system, key) {
        read.add(formatAddress({ system, key }));
        return state.get(system, key);
      },
      keys(system) {
        read.add(system);
        return state.keys(system);
      },
    };
    const outlook = { view, systems: state.systems, factsOf: this.factsOf };
    const declaration = await this.observing(state, () => site.declare(name, outlook));
    const facts = factsIn(state);
    const isImage = !(facts instanceof Unknown) && facts[IMAGE_FACT] === true;
    return { ...(isImage ? forImage(declaration, state.systems) : declaration), read };
  };

  /** Calls `read` until it has seen all that it asks for. */
  async observing<T>(state: HostState, read: () => T): Promise<T> {
    for (;;) {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof Unobserved)) throw error;
        const hosts = error.factsOf.filter((host) => !this.known.has(host));
        const [observed] = await Promise.all([state.observe(error.needs), ...hosts.map((host) => this.gather(host))]);
        if (!observed && hosts.length === 0) throw new Error('rendering asked again for what has been observed');
      }
    }
  }

  private gather(host: string): Promise<void> {
    return entry(this.gathering, host, () =>
      this.slots.run(async () => void this.known.set(host, await this.source(host))),
    );
  }
}

export function factsIn(state: HostState | undefined): Resource | Unknown {
  const address = state && factsAddress(state.systems);
  return (address && state.resource(address)) ?? new Unknown('they have not been gathered', 'snapshot');
}

export function factsByLogin(site: Site): FactSource {
  return async (host) => {
    try {
      const { session, state } = await Connection.open(site, site.target(host), {}, 'read');
      await session.close();
      return factsIn(state);
    } catch (error) {
      if (error instanceof HostFailure) return new Unknown(error.message.replace(/\.$/, ''));
      throw error;
    }
  };
}
