import { entry as entryIn, filterEntries } from '../../core/collections.ts';
import { digestOf } from '../../core/contents.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { canonical, type Json } from '../../core/json.ts';
import { type Address, type Fields, formatAddress, type Resource } from '../../core/state.ts';
import { factsAddress, type System } from '../../core/system.ts';
import type { Aim, Restoration } from '../intent.ts';
import { type HostState, isPresent } from '../observe/state.ts';
import { withoutWatches } from '../watches.ts';
import { goalOf } from './claims.ts';
import { type Claim, wantAbsent, wasCreated, wasRemoved } from './model.ts';
import type { Release } from './release.ts';
import { fieldsFrom, isRestorable, parseUnit, pickUnits } from './units.ts';

export interface RestoreOptions {
  /** Whether the bytes with this digest are at hand, here or on the host. */
  readonly hasContent: (digest: string) => boolean;
  /** The claims that this run enforces anyway. */
  readonly declared?: ReadonlySet<Claim>;
  readonly purge?: boolean;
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
  const restorations = drafts.flatMap((draft) => draft.restorations());
  return {
    restorations: inOrder(restorations, releases, state),
    kept: drafts.flatMap((draft) => draft.kept),
    warnings: drafts.flatMap((draft) => draft.warnings),
    releasing: new Map(releases.map(({ address, whole, units }) => [address, whole ? 'all' : units])),
  };
}

/** Works out how one resource goes back. */
class Draft {
  readonly kept: { what: string; why: string }[] = [];
  readonly warnings: Problem[] = [];
  private readonly system: System | undefined;

  constructor(
    readonly release: Release,
    private readonly state: HostState,
    private readonly options: RestoreOptions,
  ) {
    this.system = state.systems.get(release.entry.system);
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
    const { address, leaving, units, neededBy } = this.release;
    const takeovers = this.takeovers();
    if (neededBy) this.keep(`${neededBy} needs it, and it goes once nothing does`);
    if (units.length === 0) return takeovers;
    if (leaving.some((claim) => claim.onRevoke === 'keep')) {
      this.keep('its role says on_revoke: keep');
      return takeovers;
    }
    const attempts = this.attempts().flatMap((fields) => [fields, filterEntries(fields, (_, value) => value !== null)]);
    const distinct = [...new Map(attempts.map((fields) => [canonical(fields), fields])).values()];
    const rescue = this.noteDrift(distinct.length > 0);
    return distinct.length > 0
      ? [...takeovers, { address, attempts: distinct.map((fields) => this.goal(fields)), rescue }]
      : takeovers;
  }

  private attempts(): Fields[] {
    const { entry, whole, units, leaving } = this.release;
    const now = this.state.resource(entry);
    const ordered = leaving.flatMap((claim) => (typeof claim.onRevoke === 'object' ? [claim.onRevoke] : [])).at(-1);
    const priors = this.priors(units);
    const withPriors = Object.keys(priors).length > 0 ? [{ ...priors, exists: true }] : [];
    if (ordered && whole) return [ordered.exists === false ? ordered : { ...priors, ...ordered }];
    if (whole && wasCreated(entry)) return this.holdsForeignData(now) ? withPriors : [{ exists: false }, ...withPriors];
    if (whole && wasRemoved(entry)) return [{ ...priors, exists: true }];
    // What someone else removed is not brought back for a field's sake.
    if (now?.exists === false && (!wantAbsent(entry.claims) || wasCreated(entry))) return [];
    const released = (field: string): boolean => units.includes(field);
    const fresh = wasCreated(entry) && now ? filterEntries(this.unclaimed(now), released) : {};
    const fields = { ...priors, ...fresh, ...filterEntries(ordered ?? {}, released) };
    return Object.keys(fields).length > 0 ? [{ ...fields, exists: true }] : [];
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

  /** Warns of claimed fields that someone has changed. True if content is among them, and is about to be replaced. */
  private noteDrift(restored: boolean): boolean {
    const { address, entry, units, leaving } = this.release;
    if (!isPresent(this.state.resource(entry))) return false;
    const claims = entry.claims.map((claim) => withoutWatches(goalOf(entry, claim), this.state.systems));
    const agreed = new Set(
      claims.flatMap((claim) => Object.keys(claim.fields).filter((f) => !this.state.unmet(claim)?.includes(f))),
    );
    const released = new Set(units.map((unit) => parseUnit(unit).field));
    const drifted = [...new Set(claims.flatMap((claim) => Object.keys(claim.fields)))].filter(
      (f) => released.has(f) && !agreed.has(f),
    );
    if (drifted.length === 0) return false;
    const rescue = restored && drifted.some((field) => this.system?.fields.get(field)?.content);
    const fate = rescue
      ? 'What it holds now is saved first.'
      : restored
        ? undefined
        : 'Ordain never wrote it, and leaves it as it is.';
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
    return staying
      .filter((claim) => !this.options.declared?.has(claim))
      .map((claim) => {
        const picked = turned ? claim.fields : pickUnits(claim.fields, this.system, (unit) => shared.has(unit));
        const fields = filterEntries(picked, (field, value) => this.canSet(field, value));
        return { address, attempts: [{ ...goalOf(entry, claim), fields, restores: true }] };
      });
  }

  private goal(fields: Fields): Goal {
    const { entry, leaving, staying, reason: claim } = this.release;
    const purge: Fields = this.options.purge && this.system?.fields.get('purge')?.input ? { purge: true } : {};
    const inputs =
      staying.length > 0 ? (staying[0] as Claim).inputs : { ...entry.inputs, ...entry.remembered, ...purge };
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
      inputs,
      requires: [],
      priority: Number.MIN_SAFE_INTEGER,
      restores: true,
    };
  }

  private keep(why: string): void {
    if (!this.kept.some((kept) => kept.why === why)) this.kept.push({ what: this.release.address, why });
  }
}

/** Things go before what they relied on, and what a package disturbs goes back before the package does. */
function inOrder(restorations: readonly Restoration[], releases: readonly Release[], state: HostState): Restoration[] {
  const removed = new Set(
    restorations.filter(({ attempts }) => attempts[0]?.fields.exists === false).map(({ address }) => address),
  );
  const age = new Map(releases.map(({ address }, index) => [address, index]));
  const first = new Map<string, Address[]>();
  for (const { address, entry } of releases) {
    for (const relied of Object.keys(entry.relies ?? {})) {
      // Of two that were both made, only the younger can have needed the other to be made: so there is no cycle.
      const younger = !removed.has(address) || (age.get(address) ?? 0) > (age.get(relied) ?? 0);
      if (removed.has(relied) && younger)
        entryIn(first, relied, () => []).push({ system: entry.system, key: entry.key });
    }
  }
  const disturbedBy = (name: string): Set<string> =>
    new Set([...(state.systems.get(name)?.actions.values() ?? [])].flatMap((action) => action.disturbs));
  const reliances = new Map(releases.map(({ address, entry }) => [address, Object.keys(entry.relies ?? {})]));
  const calm = releases.map(({ entry }) => entry).filter(({ system }) => disturbedBy(system).size === 0);
  return restorations.map((restoration) => {
    // A package that comes back does so first, as any install does.
    const disturbed = disturbedBy(removed.has(restoration.address) ? (restoration.attempts[0]?.system ?? '') : '');
    // What it stands on, such as the folder of a user's home, goes after it all the same.
    const beneath = new Set(disturbed.size > 0 ? [restoration.address] : []);
    for (const address of beneath) for (const relied of reliances.get(address) ?? []) beneath.add(relied);
    const earlier =
      disturbed.size > 0
        ? calm.filter((entry) => disturbed.has(entry.system) && !beneath.has(formatAddress(entry)))
        : [];
    const requires = [
      ...(first.get(restoration.address) ?? []),
      ...earlier.map(({ system, key }) => ({ system, key })),
    ];
    const unique = [...new Map(requires.map((address) => [formatAddress(address), address])).values()];
    return { ...restoration, attempts: restoration.attempts.map((goal) => ({ ...goal, requires: unique })) };
  });
}
