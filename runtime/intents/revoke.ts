import { didYouMean, InputError, type Problem } from '../../core/diagnostics.ts';
import { formatAddress } from '../../core/state.ts';
import { type Aim, emptyAim, type Host, type Intent } from '../intent.ts';
import { withoutClaims, withoutRoles } from '../ledger/claims.ts';
import { originOf } from '../ledger/guests.ts';
import { type Entry, type Ledger, type RoleRecord, roleKey } from '../ledger/model.ts';
import { releasesBetween, releasing } from '../ledger/release.ts';
import type { HostReport } from '../report.ts';
import { aimAt } from './releasing.ts';
import { RoleName } from './role-name.ts';

const REFUSALS: ReadonlySet<string> = new Set(['still_assigned', 'still_included', 'other_project', 'not_claimed']);

/** Takes a role off the hosts that hold it and are no longer assigned it. It reads no role file. */
export function revoking(role: string, { purge }: { readonly purge?: boolean }): Intent {
  const name = new RoleName(role);
  return {
    why: `revoke ${role}`,
    delegation: { does: 'release', purge },
    review: (plans) => refuseIfNothingGoes(plans, name),
    async aim(host, progress) {
      await name.lookFor(host);
      const { chosen, warnings } = choose(host, role, (record) => stillAssigned(host, record));
      const { ledger, gone } = withoutRoles(host.ledger, chosen);
      const aim = await aimAt(host, ledger, progress, { purge });
      const released = gone.map(({ id }) => ({ role: id }));
      return { ...aim, released, warnings: [...warnings, ...stillIncluded(ledger, chosen), ...aim.warnings] };
    },
  };
}

/** Drops a role's claims, or its claim on one resource, and changes nothing else. */
export function forgetting(role: string, address: string | undefined): Intent {
  const name = new RoleName(role);
  return {
    why: ['forget', role, ...(address === undefined ? [] : [address])].join(' '),
    delegation: { does: 'forget' },
    review: (plans) => refuseIfNothingGoes(plans, name),
    async aim(host, { needed }) {
      await name.lookFor(host);
      const { chosen, warnings } = choose(host, role, () => undefined);
      const { ledger, ...rest } =
        address === undefined ? forgetRoles(host, chosen) : forgetResource(host, chosen, address);
      const releases = releasesBetween(host.ledger, ledger, needed, host.state);
      return {
        ...emptyAim(ledger),
        ...rest,
        releasing: releasing(releases),
        warnings: [...warnings, ...rest.warnings],
      };
    },
  };
}

type Forgotten = Pick<Aim, 'ledger' | 'released' | 'warnings'>;

function forgetRoles(host: Host, chosen: ReadonlySet<RoleRecord>): Forgotten {
  const { ledger, gone } = withoutRoles(host.ledger, chosen);
  const again = [...chosen].flatMap((record) => stillAssigned(host, record) ?? []);
  const warnings = again.map((problem) => ({
    ...problem,
    kind: 'claimed_again',
    hint: 'The next apply claims it again.',
  }));
  return {
    ledger,
    released: gone.map(({ id }) => ({ role: id })),
    warnings: [...warnings, ...stillIncluded(ledger, chosen)],
  };
}

function forgetResource(host: Host, chosen: ReadonlySet<RoleRecord>, address: string): Forgotten {
  const roles = new Set([...chosen].map(({ owner, id }) => roleKey(owner, id)));
  const released: { role: string; address: string }[] = [];
  const ledger = withoutClaims(host.ledger, (claim, entry) => {
    const drop =
      roles.has(roleKey(claim.owner, claim.role)) &&
      namesOf({ ...entry, claims: entry.claims.filter((each) => !each.via || each === claim) }).includes(address);
    if (drop)
      released.push({ role: claim.role, address: claim.via?.address === address ? formatAddress(entry) : address });
    return drop;
  });
  const hint = didYouMean(address, [...host.ledger.entries.values()].flatMap(namesOf));
  const missing = { kind: 'not_claimed', message: `That role does not claim ${address}.`, hint, sources: [] };
  return { ledger, released, warnings: chosen.size > 0 && released.length === 0 ? [missing] : [] };
}

/** What it is a part of, its address, and those under which its roles wrote it. */
export function namesOf(entry: Entry): string[] {
  return [
    ...entry.claims.flatMap(({ via }) => via?.address ?? []),
    formatAddress(entry),
    ...entry.claims.flatMap(({ label }) => (label ? [`${entry.system}:${label}`] : [])),
  ];
}

/** The instances that `role` names: one by its id, or all of a role by its name. */
function choose(
  host: Host,
  role: string,
  obstacle: (record: RoleRecord) => Problem | undefined,
): { chosen: Set<RoleRecord>; warnings: Problem[] } {
  const { roles } = host.ledger;
  const named = roles.filter(({ id, name }) => id === role || name === role);
  const chosen = new Set<RoleRecord>();
  const warnings: Problem[] = [];
  for (const record of named) {
    const problem =
      originOf(record.owner).startsWith('file:') || originOf(record.owner) === host.site.owner
        ? obstacle(record)
        : ofAnotherProject(record);
    if (problem) warnings.push(problem);
    else chosen.add(record);
  }
  const hint = didYouMean(
    role,
    roles.flatMap(({ id, name }) => [id, name]),
  );
  if (named.length === 0)
    warnings.push({ kind: 'not_held', message: `This host does not hold the role ${role}.`, hint, sources: [] });
  return { chosen, warnings };
}

function ofAnotherProject({ id, owner }: RoleRecord): Problem {
  const message = `The role ${id} belongs to the project ${originOf(owner).replace(/^.*?:/, '')}.`;
  return { kind: 'other_project', message, hint: 'Run this in a checkout of that project.', sources: [] };
}

function stillAssigned({ site, name }: Host, { id, owner }: RoleRecord): Problem | undefined {
  const assignment = owner === site.owner ? site.assignments(name).find((role) => role.id === id) : undefined;
  const hint = `Remove the assignment, or opt the host out with "${id}: false", and revoke again.`;
  return (
    assignment && {
      kind: 'still_assigned',
      message: `The inventory still assigns the role ${id}.`,
      hint,
      sources: assignment.assignedAt,
    }
  );
}

function stillIncluded(after: Ledger, chosen: ReadonlySet<RoleRecord>): Problem[] {
  return [...chosen].flatMap(({ owner, id, assigned }) => {
    const includers = after.roles.find((role) => role.owner === owner && role.id === id)?.includedBy ?? [];
    const message = `The role ${id} stays for as long as ${includers.join(' or ')} includes it.`;
    return includers.length > 0 ? [{ kind: assigned ? 'stays_included' : 'still_included', message, sources: [] }] : [];
  });
}

/** Where no host gives anything up, what stands in the way is an error and not a remark. */
function refuseIfNothingGoes(plans: ReadonlyMap<string, HostReport>, name: RoleName): void {
  const reports = [...plans.values()];
  if (reports.some((report) => report.status !== 'unchanged')) return;
  if (reports.length > 0) name.refuseIfUnknown();
  const refusals = reports.flatMap((report) => report.warnings.filter(({ kind }) => REFUSALS.has(kind)));
  if (refusals.length > 0)
    throw new InputError([...new Map(refusals.map((problem) => [JSON.stringify(problem), problem])).values()]);
}
