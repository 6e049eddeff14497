import { filterEntries } from '../../core/collections.ts';
import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import { digestOf } from '../../core/contents.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { canonical, equal, type Json } from '../../core/json.ts';
import type { Fields, Resource } from '../../core/state.ts';
import { factsAddress, type System } from '../../core/system.ts';
import type { Aim, Restoration } from '../intent.ts';
import { type HostState, isPresent } from '../observe/state.ts';
import { withoutWatches } from '../watches.ts';
import { goalOf } from './claims.ts';
import { type Claim, wantAbsent, wasCreated, wasRemoved } from './model.ts';
import { ordersOf, type Release, releasing } from './release.ts';
import { endangered, holdingData, inOrder } from './removals.ts';
import { fieldsFrom, isRestorable, parseUnit, pickUnits, unitValue } from './units.ts';

export interface RestoreOptions {
  /** Whether the bytes with this digest are at hand, here or on the host. */
  readonly hasContent: (digest: string) => boolean;
  /** The claims that this run enforces anyway. */
  readonly declared?: ReadonlySet<Claim>;
  readonly purge?: boolean;
  /** What an earlier stage of this run has taken back: it differs from its claims, and nobody else changed it. */
  readonly restored?: ReadonlySet<string>;
}

export type Restoring = Pick<Aim, 'restorations' | 'kept' | 'warnings' | 'releasing'>;

const NOTHING = digestOf('');

/** Turns releases into goals: the prior value, `on_revoke`, or the claim that takes over. It observes them first. */
export async function restoring(
  releases: readonly Release[],
  state: HostState,
  options: RestoreOptions,
): Promise<Restoring> {
  const drafts = releases.map((release) => new Draft(release, state, options));
  // Where a goal is declared too, the stage chooses how it is observed.
  const unclaimed = drafts.filter(({ release }) => !release.staying.some((claim) => options.declared?.has(claim)));
  state.takeInterest(unclaimed.map((draft) => draft.interest()));
  await state.observe(releases.map(({ entry }) => entry));
  keepWhatWasMadeForTheKept(drafts);
  for (const draft of options.purge ? drafts : []) draft.withholdPurge(holdingData(draft.release, releases, state));
  const restorations = drafts.flatMap((draft) => draft.restorations());
  return {
    restorations: inOrder(restorations, releases, state),
    kept: drafts.flatMap((draft) => draft.kept),
    warnings: [...drafts.flatMap((draft) => draft.warnings), ...endangered(restorations, releases, state)],
    releasing: releasing(releases),
  };
}

/** What stays by its `on_revoke` keeps what was made on the way for it, such as its folder. */
function keepWhatWasMadeForTheKept(drafts: readonly Draft[]): void {
  const byAddress = new Map(drafts.map((draft) => [draft.release.address, draft]));
  const staying = new Set(drafts.filter((draft) => draft.staysByOrder));
  for (const { release } of staying) {
    for (const relied of Object.keys(release.entry.relies ?? {})) {
      const draft = byAddress.get(relied);
      if (!draft || draft.release.entry.claims.length > 0 || !wasCreated(draft.release.entry)) continue;
      draft.keptFor ??= release.address;
      staying.add(draft);
    }
  }
}

/** Works out how one resource goes back. */
class Draft {
  readonly kept: { what: string; why: string }[] = [];
  readonly warnings: Problem[] = [];
  keptFor: string | undefined;
  private sparesData = false;
  private readonly system: System | undefined;

  constructor(
    readonly release: Release,
    private readonly state: HostState,
    private readonly options: RestoreOptions,
  ) {
    this.system = state.systems.get(release.entry.system);
  }

  get staysByOrder(): boolean {
    const last = ordersOf(this.release).at(-1);
    const stays = ordersOf(this.release).includes('keep') || (typeof last === 'object' && last.exists !== false);
    return stays && this.release.whole && isPresent(this.state.resource(this.release.entry));
  }

  /** Purging a server's package would delete the database that the same report lists as kept. */
  withholdPurge(holder: string | undefined): void {
    if (holder === undefined || !this.system?.fields.get('purge')?.input) return;
    this.sparesData = true;
    this.keep(`it is removed and not purged, which could delete ${holder}`);
  }

  /** Everything that was claimed or written is looked at, so that an observer skips none of it. */
  interest(): Goal {
    const { entry, whole } = this.release;
    if (whole && wasCreated(entry)) return this.goal({ exists: false });
    const claimed = Object.assign(
      {},
      ...entry.claims.map((claim) => withoutWatches(goalOf(entry, claim), this.state.systems).fields),
    );
    return this.goal({ ...claimed, ...this.priors(entry.written), exists: true });
  }

  restorations(): Restoration[] {
    const { address, units, neededBy } = this.release;
    const takeovers = this.takeovers();
    if (neededBy) this.keep(`${neededBy} needs it, and it goes once nothing does`);
    if (units.length === 0 && !this.comesBackWhole) return takeovers;
    if (this.keptFor || ordersOf(this.release).includes('keep')) {
      this.keep(this.keptFor ? `${this.keptFor} stays, and needs it` : 'its role says on_revoke: keep');
      return takeovers;
    }
    const attempts = this.attempts().flatMap((fields) => [fields, filterEntries(fields, (_, value) => value !== null)]);
    const distinct = [...new Map(attempts.map((fields) => [canonical(fields), fields])).values()];
    if (distinct[0]?.exists === true) this.noteLoss();
    const rescue = this.noteDrift(units, distinct.length > 0);
    return distinct.length > 0
      ? [
          ...takeovers,
          { address, attempts: distinct.map((fields) => this.goal(fields)), rescue, first: this.comesBackWhole },
        ]
      : takeovers;
  }

  /** What a step destroyed is wanted again, as the kind of thing that it was, and the history has all that it held. */
  private get comesBackWhole(): boolean {
    const { entry, staying } = this.release;
    if (entry.remains === undefined || wantAbsent(staying) || ordersOf(this.release).length > 0) return false;
    const kindOf = this.system?.definition.kindOf ?? (() => undefined);
    return staying.every(({ fields }) => equal(kindOf(fields) ?? kindOf(entry.prior), kindOf(entry.prior)));
  }

  private attempts(): Fields[] {
    const { entry, whole, units } = this.release;
    const now = this.state.resource(entry);
    const ordered = ordersOf(this.release).findLast((order) => typeof order === 'object');
    const priors = this.priors(units);
    if (ordered && whole) return [ordered.exists === false ? ordered : { ...priors, ...ordered }];
    if (this.comesBackWhole) return [{ ...this.priors(entry.written), exists: true }];
    if (wasCreated(entry) && this.wasReplaced(now)) return [];
    if (whole && wasCreated(entry))
      return [...(this.holdsForeignData(now) ? [] : [{ exists: false }]), ...this.ifKept()];
    if (whole && wasRemoved(entry)) return [{ ...priors, exists: true }];
    // What someone else removed is not brought back for a field's sake.
    if (now?.exists === false && (!wantAbsent(entry.claims) || wasCreated(entry))) return [];
    const released = (field: string): boolean => units.includes(field);
    const fresh =
      wasCreated(entry) && now ? { ...filterEntries(this.unclaimed(now), released), ...this.withoutElements(now) } : {};
    const fields = { ...priors, ...fresh, ...filterEntries(ordered ?? {}, released) };
    return Object.keys(fields).length > 0 ? [{ ...fields, exists: true }] : [];
  }

  /** What Ordain made had no values before but an earlier goal's, and a replaced password or mode must not come back. */
  private ifKept(): Fields[] {
    const { entry, units } = this.release;
    const added = this.priors(units.filter((unit) => parseUnit(unit).element !== undefined && !entry.prior[unit]));
    return Object.keys(added).length > 0 ? [{ ...added, exists: true }] : [];
  }

  private priors(units: readonly string[]): Fields {
    const { entry } = this.release;
    const written = new Set(entry.written);
    const values = units
      .filter((unit) => unit !== 'exists' && written.has(unit))
      .map((unit): [string, Json] => [unit, entry.prior[unit] ?? null]);
    return fieldsFrom(values.filter(([unit, value]) => this.canSet(parseUnit(unit).field, value)));
  }

  private canSet(field: string, value: Json): boolean {
    if (!this.system?.fields.get(field)?.content || typeof value !== 'string' || value === NOTHING) return true;
    if (this.options.hasContent(value) || this.state.resource(this.release.entry)?.[field] === value) return true;
    if (!wasCreated(this.release.entry)) this.keep(`the ${field} to go back to is not saved on the host`);
    return false;
  }

  private unclaimed(now: Resource): Fields {
    const facts = factsAddress(this.state.systems);
    const given = this.system?.definition.unclaimed?.(now, (facts && this.state.resource(facts)) ?? {});
    const fields = [...(this.system?.fields.values() ?? [])].filter(isRestorable);
    return (
      given ??
      Object.fromEntries(
        fields.flatMap(({ name, schema }) => (schema.default === undefined ? [] : [[name, schema.default]])),
      )
    );
  }

  /** What Ordain made had no elements before: those that a claim put in its sets leave with the claim. */
  private withoutElements(now: Resource): Fields {
    const { entry, units } = this.release;
    const added = units.filter((unit) => {
      const { field, element } = parseUnit(unit);
      const declared = ({ fields }: Claim): boolean => {
        const { $with, $exact } = operatorsOf(fields[field] ?? null, true) ?? {};
        return [$with, $exact].flatMap(elementsOf).some((named) => equal(named, element));
      };
      return this.system?.fields.get(field)?.set && unitValue(now, unit) === true && entry.claims.some(declared);
    });
    return fieldsFrom(added.map((unit) => [unit, false]));
  }

  /** A link that someone put in the place of Ordain's folder is theirs. */
  private wasReplaced(now: Resource | undefined): boolean {
    const { kind } = this.release.entry;
    const found = now?.exists ? this.system?.definition.kindOf?.(now) : undefined;
    const replaced = kind !== undefined && found !== undefined && !equal(kind, found);
    if (replaced) this.keep(`someone has put a ${found} in the place of the ${kind} that Ordain made`);
    return replaced;
  }

  /** A file that Ordain made empty and a program has filled is that program's data. */
  private holdsForeignData(now: Resource | undefined): boolean {
    const { entry } = this.release;
    const foreign = [...(this.system?.fields.values() ?? [])].some(({ name, content }) => {
      const claimed = entry.claims.some((claim) => name in claim.fields);
      return (
        content && !claimed && now?.[name] !== undefined && now[name] !== NOTHING && now[name] !== entry.left?.[name]
      );
    });
    if (foreign) this.keep('it holds data that Ordain did not write');
    return foreign;
  }

  private noteLoss(): void {
    const { address, entry, leaving } = this.release;
    if (!entry.destroyed || leaving.length === 0 || this.state.resource(entry)?.exists !== false) return;
    this.warnings.push({
      kind: 'comes_back_empty',
      message: `${address} was removed with all that it held, and comes back without that.`,
      hint: 'While the history keeps the transaction that removed it, "ordain undo" of that one brings it back whole.',
      sources: leaving.map((claim) => claim.source),
      goals: [address],
    });
  }

  /** Warns of claimed fields that someone has changed. True if content is among them, and is about to be replaced. */
  private noteDrift(units: readonly string[], restored: boolean): boolean {
    const { address, entry, leaving } = this.release;
    const now = this.state.resource(entry);
    if (!isPresent(now) || this.options.restored?.has(address)) return false;
    const claims = entry.claims.map((claim) => withoutWatches(goalOf(entry, claim), this.state.systems));
    const agreed = new Set(
      claims.flatMap((claim) => Object.keys(claim.fields).filter((f) => !this.state.unmet(claim)?.includes(f))),
    );
    const released = new Set(units.map((unit) => parseUnit(unit).field));
    const drifted = [...new Set(claims.flatMap((claim) => Object.keys(claim.fields)))].filter(
      (f) => released.has(f) && !agreed.has(f),
    );
    if (drifted.length === 0) return false;
    // What has appeared where a role wanted nothing is somebody's in all that it holds.
    const changed = drifted.includes('exists') ? Object.keys(now) : drifted;
    // All of a part, such as a line, is content of its whole.
    const isContent = (field: string): boolean =>
      Boolean(this.system?.fields.get(field)?.content || this.system?.definition.part_of);
    const rescue = restored && changed.some((field) => isContent(field) && field in now);
    const fate = rescue ? 'What it holds now is saved first.' : restored ? undefined : 'It is left as it is.';
    const message = `${address} has been changed since it was applied, in: ${drifted.join(', ')}.`;
    this.warnings.push({
      kind: 'changed_since',
      message,
      sources: leaving.map((claim) => claim.source),
      hint: fate,
      goals: [address],
    });
    return rescue;
  }

  private takeovers(): Restoration[] {
    const { address, entry, staying, shared, leaving } = this.release;
    const outranked = staying.some((claim) => entry.claims.some((old) => old.priority > claim.priority));
    const turned = wantAbsent(entry.claims) !== wantAbsent(staying);
    if (!outranked || (leaving.length === 0 && !turned)) return [];
    const rescue = this.noteDrift([...shared], true);
    const declared = staying.some((claim) => this.options.declared?.has(claim));
    const undeclared = staying
      .filter((claim) => !this.options.declared?.has(claim))
      .map((claim) => {
        const picked = turned ? claim.fields : pickUnits(claim.fields, this.system, (unit) => shared.has(unit));
        const fields = filterEntries(picked, (field, value) => this.canSet(field, value));
        return { address, attempts: [{ ...goalOf(entry, claim), fields, restores: true }], rescue };
      });
    // A declared heir has its own goal, so there is only the saving to do.
    return rescue && declared ? [...undeclared, { address, attempts: [], rescue }] : undeclared;
  }

  private goal(fields: Fields): Goal {
    const { entry, leaving, staying, reason: claim } = this.release;
    const purge: Fields =
      this.options.purge && !this.sparesData && this.system?.fields.get('purge')?.input ? { purge: true } : {};
    const inputs =
      staying.length > 0 ? (staying[0] as Claim).inputs : { ...entry.inputs, ...entry.remembered, ...purge };
    const salvage: Fields = entry.remains === undefined ? {} : { salvage: entry.remains };
    const origin = {
      role: claim?.role ?? '',
      label: (leaving[0] ?? entry.claims[0])?.label,
      source: claim?.source ?? { file: 'the ledger', line: 1 },
    };
    return {
      system: entry.system,
      key: entry.key,
      ...origin,
      fields,
      inputs: { ...inputs, ...salvage },
      requires: [],
      priority: Number.MIN_SAFE_INTEGER,
      restores: true,
    };
  }

  private keep(why: string): void {
    if (!this.kept.some((kept) => kept.why === why)) this.kept.push({ what: this.release.address, why });
  }
}
