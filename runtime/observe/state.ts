import { entry, groupBy } from '../../core/collections.ts';
import { shortcutNamed } from '../../core/compile/index.ts';
import { unmetFields } from '../../core/conditions.ts';
import type { ObserveRequest } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { equal } from '../../core/json.ts';
import { isComposed } from '../../core/platform.ts';
import type { Script } from '../../core/script.ts';
import type { Secrets } from '../../core/secrets.ts';
import {
  ABSENT,
  type Address,
  type Clause,
  type Fields,
  formatAddress,
  type Need,
  type Resource,
  Unknown,
  type View,
} from '../../core/state.ts';
import { isSetField, type System, type Systems, wholeOf } from '../../core/system.ts';
import { perform, runsOnController } from '../perform.ts';
import type { Section } from '../shell/sections.ts';
import type { Session } from '../shell/session.ts';
import { type Look, shellFor } from './looks.ts';
import {
  faultOfObserver,
  observerOf,
  observerScript,
  type Reply,
  readReply,
  replyIn,
  type Sighting,
} from './observer.ts';

/** What an observer is told about a key: the fields and the inputs of its goal. */
export interface Interest extends Address {
  readonly fields: Fields;
  readonly inputs: Fields;
}

/** Observers to run at the end of a job, and what to do with that job's reply. */
interface Observation {
  readonly text: string;
  conceal(section: Section): boolean;
  /** Reads each observer's reply while the later ones still run. */
  onSection(section: Section): void;
  /** It also runs the observers that are the controller's. */
  absorb(sections: readonly Section[]): Promise<void>;
}

type Found = Map<string, Sighting> | Unknown;

/** Hashing large files takes its time; an observer that hangs must still end. */
export const OBSERVING_LIMIT = 600;

/** All that has been seen of one host. Resources are frozen; observing again replaces them. */
export class HostState implements View {
  private readonly seen = new Map<string, Map<string, Sighting>>();
  private readonly listed = new Map<string, true | Unknown>();
  private readonly interests = new Map<string, Interest>();

  /** Without a session it is a snapshot, and what it lacks is unknown. */
  constructor(
    public systems: Systems,
    private readonly secrets: Secrets,
    private readonly session?: Session,
  ) {}

  get(system: string, key: string): Resource | Unknown | undefined {
    const sighting = this.seen.get(system)?.get(key);
    if (sighting) return sighting.resource;
    // With inputs, a key may exist that no listing shows.
    return this.listed.get(system) === true && !this.hasInputs({ system, key }) ? ABSENT : undefined;
  }

  keys(system: string): readonly string[] | Unknown | undefined {
    const listed = this.listed.get(system);
    if (listed !== true) return listed;
    const present = [...(this.seen.get(system) ?? [])].filter(([, { resource }]) => isPresent(resource));
    return present.map(([key]) => key);
  }

  /** Undefined where it is unknown, too. */
  resource({ system, key }: Address): Resource | undefined {
    const resource = this.get(system, key);
    return resource instanceof Unknown ? undefined : resource;
  }

  detail({ system, key }: Address): unknown {
    return this.seen.get(system)?.get(key)?.detail;
  }

  *addresses(): Iterable<Address> {
    for (const [system, keys] of this.seen) for (const key of keys.keys()) yield { system, key };
  }

  /** The fields of a clause that do not hold; undefined where the resource is unknown. */
  unmet(clause: Clause): string[] | undefined {
    const resource = this.resource(clause);
    return resource && unmetFields(resource, clause.fields, isSetField(this.systems.get(clause.system)));
  }

  interestIn(address: Address): Interest {
    return (
      this.interests.get(formatAddress(address)) ?? { system: address.system, key: address.key, fields: {}, inputs: {} }
    );
  }

  wholeOf(address: Address): Address | undefined {
    return wholeOf(this.systems.get(address.system), this.interestIn(address).inputs);
  }

  /** An observer may answer otherwise for another goal, so what was seen for the old one is dropped. */
  takeInterest(interests: Iterable<Interest>): void {
    for (const { system, key, fields, inputs } of interests) {
      const interest = { system, key, fields, inputs };
      const stale = this.seen.get(system)?.has(key) && !this.answers(interest);
      if (stale) {
        this.seen.get(system)?.delete(key);
        this.listed.delete(system);
      }
      this.interests.set(formatAddress(interest), interest);
    }
  }

  forgetAll(): void {
    this.seen.clear();
    this.listed.clear();
  }

  /** Stores what a system's observer found. `listed` says that it is all there is. */
  record(system: string, sightings: Iterable<readonly [string, Sighting]>, listed = false): void {
    const secretFields = [...(this.systems.get(system)?.fields.values() ?? [])].filter((field) => field.secret);
    const seen = entry(this.seen, system, () => new Map());
    for (const [key, sighting] of sightings) {
      seen.set(key, sighting);
      const { resource } = sighting;
      if (isPresent(resource)) for (const { name } of secretFields) this.secrets.add(resource[name] ?? null);
    }
    if (listed) this.listed.set(system, true);
  }

  /** Observes, in one round trip, those of `needs` that have not been seen. False if there were none. */
  async observe(needs: readonly Need[]): Promise<boolean> {
    const missing = ({ system, key }: Need): boolean =>
      (key === undefined ? this.keys(system) : this.get(system, key)) === undefined;
    const unseen = needs.filter(missing);
    await this.refresh(unseen);
    return unseen.length > 0;
  }

  async refresh(needs: readonly Need[]): Promise<void> {
    const observation = this.observation(needs);
    const { text, conceal, onSection } = observation;
    await observation.absorb(
      text && this.session ? await this.session.job(text, { conceal, onSection, limit: OBSERVING_LIMIT }) : [],
    );
  }

  observation(needs: readonly Need[]): Observation {
    const onHost: Look[] = [];
    const asked = new Map<string, ObserveRequest>();
    const here = new Map<string, Script>();
    const prerequisites = [...new Set(needs.map((need) => need.system))].flatMap((name) => this.needsOf(name));
    for (const [name, wanted] of groupBy([...prerequisites, ...needs], (need) => need.system)) {
      const request = this.requestFor(name, wanted);
      const script = this.addObserver(onHost, name, request);
      if (script instanceof Unknown) this.store(name, request, script);
      else {
        asked.set(name, request);
        if (runsOnController(this.observable(name))) here.set(name, script);
      }
    }
    const arrived: Section[] = [];
    const found = new Map<string, Found>();
    const read = (name: string, request: ObserveRequest, reply: () => Reply): Found =>
      entry(found, name, () => readReply(this.observable(name) as System, request, reply()));
    return {
      text: shellFor(onHost),
      conceal: ({ tag, words: [name = ''] }) => tag === 'out' && this.mayShowSecrets(name, asked.get(name)),
      onSection: (section) => {
        const [name = ''] = section.words;
        const request = asked.get(name);
        arrived.push(section);
        if (request && section.tag === 'err') read(name, request, () => replyIn(arrived, name));
      },
      absorb: async (sections) => {
        const replies = new Map<string, Reply>();
        for (const [name, script] of here) replies.set(name, await perform(script, script.timeout ?? OBSERVING_LIMIT));
        this.absorb(asked, (name, request) => read(name, request, () => replies.get(name) ?? replyIn(sections, name)));
      },
    };
  }

  /** Whether what was seen of a resource still serves. A snapshot serves any goal that needs no further look. */
  private answers(interest: Interest): boolean {
    const old = this.interestIn(interest);
    if (this.session) return equal([old.fields, old.inputs], [interest.fields, interest.inputs]);
    const resource = this.resource(interest);
    return [...(this.systems.get(interest.system)?.fields.values() ?? [])].every(({ name, content, script }) => {
      if (script) return equal(old.inputs[name], interest.inputs[name]);
      return !content || !(name in interest.fields) || name in old.fields || !resource?.exists || name in resource;
    });
  }

  private observable(name: string): System | undefined {
    return this.systems.get(name) ?? shortcutNamed(name, this.systems);
  }

  private hasInputs(address: Address): boolean {
    return Object.keys(this.interestIn(address).inputs).length > 0;
  }

  private requestFor(system: string, needs: readonly Need[]): ObserveRequest {
    const all = needs.some((need) => need.key === undefined);
    const known = all ? [...this.interests.values()].filter((interest) => interest.system === system) : [];
    return {
      all,
      settings: this.systems.get(system)?.settings,
      keys: [...new Set([...needs, ...known].flatMap((need) => need.key ?? []))],
      inputs: (key) => this.interestIn({ system, key }).inputs,
      wanted: (key) => {
        const { fields } = this.interestIn({ system, key });
        return Object.keys(fields).length > 0 ? fields : undefined;
      },
    };
  }

  private addObserver(onHost: Look[], name: string, request: ObserveRequest): Script | Unknown {
    const system = this.observable(name);
    if (!system) return new Unknown(`the system ${name} is not defined here`);
    if (!this.session) return new Unknown('the snapshot does not hold it', 'snapshot');
    if (!system.definition.observe && isComposed(system))
      return new Unknown(`${system.implementation} makes it of other systems' goals, and only those can be observed`);
    if (!system.definition.observe) return new Unknown(`no implementation of ${name} suits this host`, 'platform');
    try {
      const script = observerScript(system, request);
      if (!runsOnController(system)) onHost.push({ name, script, keys: request.keys.length });
      return script;
    } catch (error) {
      return faultOfObserver(error) ?? new Unknown(`${observerOf(system)} failed: ${messageOf(error)}`);
    }
  }

  private absorb(
    asked: ReadonlyMap<string, ObserveRequest>,
    foundBy: (system: string, request: ObserveRequest) => Found,
  ): void {
    for (const [name, request] of asked) this.store(name, request, foundBy(name, request));
    for (const [name, request] of asked) {
      const unmet = this.needsOf(name).find((clause) => this.unmet(clause)?.length !== 0);
      if (unmet)
        this.store(name, request, new Unknown(`it cannot be observed without ${formatAddress(unmet)}`, 'needs'), true);
    }
  }

  private store(system: string, request: ObserveRequest, found: Found, reset = false): void {
    if (reset) {
      // What is unknown stays so: a planner that needs two keys would ask for each in turn, for ever.
      const seen = this.seen.get(system);
      for (const [key, { resource }] of seen ?? []) if (!(resource instanceof Unknown)) seen?.delete(key);
      if (this.listed.get(system) === true) this.listed.delete(system);
    }
    if (found instanceof Unknown) {
      this.record(
        system,
        request.keys.map((key) => [key, { resource: found }]),
      );
      if (request.all) this.listed.set(system, found);
      return;
    }
    if (request.all) this.seen.delete(system);
    const seen = this.seen.get(system);
    const offered = [...found].filter(
      ([key]) => !seen?.has(key) && (request.wanted(key) === undefined || !this.hasInputs({ system, key })),
    );
    this.record(system, offered, request.all);
    this.record(
      system,
      request.keys.map((key) => [key, found.get(key) ?? { resource: ABSENT }]),
    );
  }

  private needsOf(name: string): Clause[] {
    return Object.entries(this.observable(name)?.definition.needs ?? {}).flatMap(([system, keys]) =>
      Object.entries(keys).map(([key, fields]) => ({ system, key, fields })),
    );
  }

  private mayShowSecrets(name: string, request: ObserveRequest | undefined): boolean {
    const fields = [...(this.systems.get(name)?.fields.values() ?? [])];
    // A part's observer prints the whole, with whatever else that holds.
    if (fields.some((field) => field.secret) || this.systems.get(name)?.definition.part_of) return true;
    return (
      request?.keys.some((key) => this.secrets.has([key, request.inputs(key), request.wanted(key) ?? null])) ?? false
    );
  }
}

export function isPresent(resource: Resource | Unknown | undefined): resource is Resource {
  return resource !== undefined && !(resource instanceof Unknown) && resource.exists;
}
