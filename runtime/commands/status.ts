import { didYouMean, InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import type { Site } from '../../core/site.ts';
import { type Fields, formatAddress, Unknown } from '../../core/state.ts';
import { mergeGoals } from '../../planner/index.ts';
import { type Noted, readNote } from '../delegation/note.ts';
import { visit } from '../fleet.ts';
import type { Host } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import { namesOf } from '../intents/revoke.ts';
import { goalOf, reconcile } from '../ledger/claims.ts';
import { type Entry, roleKey, wasCreated } from '../ledger/model.ts';
import { fieldsFrom } from '../ledger/units.ts';
import type { Outcome, ReportWith, RunOptions } from '../report.ts';
import type { Stamp } from '../stamp.ts';
import { withoutWatches } from '../watches.ts';

/** A role that a host holds. */
export interface RoleStatus extends Partial<Stamp> {
  readonly id: string;
  /** `project:NAME`, or `file:ROLE` for a role that was applied as a file. For another host, `for:OWNER:HOST` or `while:OWNER:HOST`. */
  readonly owner: string;
  /** The delegate that holds it for this host. */
  readonly on?: string;
  readonly args: Fields;
  readonly includedBy: readonly string[];
  /** How many resources it claims. */
  readonly claims: number;
  /** Its claims that do not hold, or that cannot be observed, and then why. */
  readonly drift: readonly {
    readonly address: string;
    readonly fields: readonly string[];
    readonly unknown?: string;
  }[];
}

/** Who claims a resource, and what it was before. */
export interface Ownership {
  readonly address: string;
  readonly claims: readonly (Partial<Stamp> & {
    readonly role: string;
    readonly owner: string;
    readonly fields: Fields;
    readonly priority: number;
    readonly source: Source;
  })[];
  /** `{exists: false}` for what Ordain made. A content field holds a digest. */
  readonly prior: Fields;
  /** The claimed resources that need it. */
  readonly neededBy: readonly string[];
}

export interface Status {
  readonly roles: readonly RoleStatus[];
  /** With `owner`: the resources of that address. */
  readonly ownership: readonly Ownership[];
}

/** Each host's roles, with those that its delegates hold for it. */
export async function statusEverywhere(
  site: Site,
  options: RunOptions,
  declarer: Declarer,
): Promise<ReportWith<Status>> {
  const notes = new Map<string, Noted[]>();
  const report = await visit<Status>(site, options, 'read', async (host) => {
    const noted = readNote(host);
    if (noted.length > 0) notes.set(host.name, noted);
    return statusOf(host, declarer);
  });
  if (notes.size === 0) return report;
  return (await import('../delegation/commands.ts')).withDelegatedRoles(site, options, report, notes);
}

async function statusOf(host: Host, declarer: Declarer): Promise<Outcome & Partial<Status>> {
  const { undeclared, warnings } = await undeclaredOn(host, declarer);
  const roles = await rolesHeld(host);
  return { status: roles.some(({ drift }) => drift.length > 0) ? 'planned' : 'unchanged', roles, undeclared, warnings };
}

export async function rolesHeld(host: Host): Promise<RoleStatus[]> {
  const { ledger, site } = host;
  const drift = await driftOf(host);
  const counts = new Map<string, number>();
  for (const { claims } of ledger.entries.values()) {
    for (const key of new Set(claims.map(({ owner, role }) => roleKey(owner, role))))
      counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return ledger.roles.map(({ id, owner, args, includedBy, stamp }) => ({
    ...{ id, owner, args: site.secrets.maskJson(args) as Fields, includedBy, ...stamp },
    claims: counts.get(roleKey(owner, id)) ?? 0,
    drift: drift.get(roleKey(owner, id)) ?? [],
  }));
}

async function undeclaredOn(host: Host, declarer: Declarer): Promise<Pick<Outcome, 'undeclared' | 'warnings'>> {
  const { ledger, site, state } = host;
  if (!ledger.roles.some((role) => role.owner === site.owner)) return {};
  try {
    return { undeclared: reconcile(ledger, site.owner, await declarer.declare(host), state.systems, false).undeclared };
  } catch (error) {
    if (error instanceof InputError) return { warnings: error.problems };
    throw error;
  }
}

/** Held against the ledger's claims, so that it needs no role file. A claim that another outranks has not drifted. */
async function driftOf({ ledger, state, site }: Host): Promise<Map<string, RoleStatus['drift'][number][]>> {
  const claims = [...ledger.entries.values()].flatMap((entry) =>
    entry.claims.map((claim) => ({ claim, goal: withoutWatches(goalOf(entry, claim), state.systems) })),
  );
  const { goals } = mergeGoals(
    claims.map(({ goal }) => goal).filter((goal) => state.systems.has(goal.system)),
    state.systems,
  );
  const winners = new Map(goals.map((goal) => [formatAddress(goal), goal]));
  state.takeInterest(goals);
  await state.observe(claims.map(({ goal }) => goal));
  const drift = new Map<string, RoleStatus['drift'][number][]>();
  for (const { claim, goal } of claims) {
    const seen = state.get(goal.system, goal.key);
    const lost = state.unmet(winners.get(formatAddress(goal)) ?? goal);
    const fields = state.unmet(goal)?.filter((field) => lost?.includes(field)) ?? [];
    if (fields.length === 0 && !(seen instanceof Unknown)) continue;
    const key = roleKey(claim.owner, claim.role);
    if (!drift.has(key)) drift.set(key, []);
    drift.get(key)?.push({
      address: `${goal.system}:${site.secrets.mask(goal.label ?? goal.key)}`,
      fields: fields.includes('exists') ? ['exists'] : fields,
      ...(seen instanceof Unknown && { unknown: site.secrets.mask(seen.reason) }),
    });
  }
  return drift;
}

export function ownershipOf({ ledger, site }: Host, address: string): Outcome & Partial<Status> {
  const entries = [...ledger.entries.values()];
  // Asked about a whole, it also tells of the parts that name it.
  const key = address.slice(address.indexOf(':') + 1);
  const isPart = (entry: Entry): boolean => {
    const partOf = site.systems.get(entry.system)?.definition.part_of;
    return partOf !== undefined && `${partOf.system}:${key}` === address && entry.inputs[partOf.key] === key;
  };
  const mask = (fields: Fields): Fields => site.secrets.maskJson(fields) as Fields;
  const ownership = entries
    .filter((entry) => namesOf(entry).includes(address) || isPart(entry))
    .map((entry) => ({
      address: site.secrets.mask(namesOf(entry).at(-1) ?? address),
      claims: entry.claims.map(({ role, owner, fields, priority, source }) => {
        const stamp = ledger.roles.find((record) => record.owner === owner && record.id === role)?.stamp;
        return { role, owner, fields: mask(fields), priority, source, ...stamp };
      }),
      prior: wasCreated(entry) ? { exists: false } : mask(fieldsFrom(Object.entries<Json>(entry.prior))),
      neededBy: entries
        .filter((other) => other.relies?.[formatAddress(entry)])
        .map((other) => site.secrets.mask(formatAddress(other))),
    }));
  const unclaimed: Problem = {
    kind: 'not_claimed',
    message: `No role claims ${address}.`,
    hint: didYouMean(address, entries.flatMap(namesOf)),
    sources: [],
  };
  return { status: 'unchanged', ownership, warnings: ownership.length === 0 ? [unclaimed] : [] };
}
