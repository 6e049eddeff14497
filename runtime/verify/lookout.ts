import type { Invocation } from '../../core/plan.ts';
import { type Address, formatAddress, type Resource } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import { Misobserved } from '../observe/observer.ts';
import type { HostState } from '../observe/state.ts';
import type { Found } from '../transaction/records.ts';
import { type Difference, differences, isDerived, Picture } from './picture.ts';

/** Every resource that a step's contract promises something of. */
export function writtenBy({ post, parts = [] }: Invocation): Invocation['post'] {
  return [...parts.flatMap(writtenBy), ...post];
}

/** Watches a host during one example, and remembers how it was found. */
export class Lookout {
  /** Fields that differ between two looks with nothing in between, as `system.field`. No step is blamed for them. */
  readonly unsteady = new Set<string>();
  private readonly noted = new Map<string, Address>();
  /** `late` ones were first seen after a step, and may have come with it. */
  private readonly found = new Map<string, Found & { readonly late: boolean }>();
  private first: Picture | undefined;

  constructor(
    private readonly state: HostState,
    private readonly system: System,
  ) {}

  /** From now on every look takes these in. */
  note(addresses: readonly Address[]): void {
    const wholes = addresses.flatMap((address) => this.state.wholeOf(address) ?? []);
    for (const { system, key } of [...addresses, ...wholes]) {
      const traits = this.state.systems.get(system);
      if (traits && (system === this.system.name || !isDerived(traits)))
        this.noted.set(formatAddress({ system, key }), { system, key });
    }
  }

  /** Takes in what a step is about, as it is before the step. */
  async meet(step: Invocation): Promise<void> {
    this.note([step.subject, ...step.pre, ...writtenBy(step)]);
    const fresh = [...this.noted].filter(([address]) => !this.found.has(address)).map(([, address]) => address);
    await this.state.observe(fresh);
    this.remember(new Picture(this.state, fresh), fresh);
  }

  /** Observes afresh what was noted, and lists the users' systems. A `wide` look adds the built-in ones that need no server. */
  async look(wide = false): Promise<Picture> {
    const { state } = this;
    const isOwn = ({ name }: System): boolean => name === this.system.name;
    const listed = [...state.systems.values()]
      .filter(({ enumerable, definition }) => enumerable && definition.observe)
      .filter((system) => this.isNear(system) || (wide && (isOwn(system) || !system.definition.needs)))
      .filter((system) => isOwn(system) || !isDerived(system))
      .map(({ name }) => name);
    state.forgetAll();
    await state.refresh([...this.noted.values(), ...listed.map((system) => ({ system }))]);
    const isWatched = (address: Address): boolean =>
      listed.includes(address.system) || this.noted.has(formatAddress(address));
    const picture = new Picture(state, [...state.addresses()].filter(isWatched), listed);
    this.remember(
      picture,
      picture.addresses.filter((address) => this.isAlwaysWatched(address)),
    );
    this.first ??= picture;
    return picture;
  }

  isAlwaysWatched(address: Address): boolean {
    return this.noted.has(formatAddress(address)) || this.isNear(this.state.systems.get(address.system));
  }

  /** Holds the resources to how they are in the picture, unless they were seen earlier. */
  remember(picture: Picture, addresses: readonly Address[]): void {
    for (const address of addresses.filter((each) => !this.found.has(formatAddress(each)))) {
      const interest = this.state.interestIn(address);
      const earliest = Object.keys(interest.inputs).length === 0 ? this.first?.resource(address) : undefined;
      const resource = earliest ?? picture.resource(address);
      const late = this.first !== undefined && !earliest;
      if (resource) this.found.set(formatAddress(address), { ...interest, resource, late });
    }
  }

  /** An observer answers by the goals that it is told of, so those that have been dealt with are withdrawn. */
  withdrawGoals(): void {
    this.state.takeInterest([...this.noted.values()].map((each) => ({ ...this.state.interestIn(each), fields: {} })));
  }

  asFound(address: Address): Resource | undefined {
    return this.found.get(formatAddress(address))?.resource;
  }

  /** The host did not have it, so there is nothing of the host's to lose in it. */
  isOurs(address: Address): boolean {
    return this.asFound(address)?.exists === false;
  }

  /** What the last look says of the observer under test. */
  misobservations(): { address: string; fault: Misobserved }[] {
    const { state, system } = this;
    const seen = [...state.addresses()]
      .filter((address) => address.system === system.name)
      .map((address) => ({ address: formatAddress(address), fault: state.get(address.system, address.key) }));
    return [...seen, { address: system.name, fault: state.keys(system.name) }].flatMap(({ address, fault }) =>
      fault instanceof Misobserved ? [{ address, fault }] : [],
    );
  }

  isSteady = ({ system, field }: Difference): boolean => !this.unsteady.has(`${system}.${field.name}`);

  /** How the host differs now from how it was found. */
  async leftovers(): Promise<Difference[]> {
    this.state.takeInterest(this.found.values());
    const now = await this.look();
    return [...this.found.values()]
      .filter((found) => !found.late || now.resource(found)?.exists)
      .flatMap((found) => differences(found, found.resource, now.resource(found), this.state.systems))
      .filter(this.isSteady);
  }

  private isNear(system: System | undefined): boolean {
    return system?.source !== undefined;
  }
}
