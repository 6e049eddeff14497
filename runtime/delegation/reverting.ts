import type { Declaration, Goal } from '../../core/goal.ts';
import { type Past, readHistory } from '../commands/history.ts';
import type { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import type { Host, Intent } from '../intent.ts';
import { applying } from '../intents/apply.ts';
import { goalOf } from '../ledger/claims.ts';
import { type Guest, guestOf } from '../ledger/guests.ts';
import type { Entry, RoleRecord } from '../ledger/model.ts';
import { historyPath, idOf } from '../transaction/records.ts';

/** How far back: to before one transaction, or to where each role, by its id on the delegate, had that edition or none. */
type Earlier = { readonly before: string } | { readonly editions: ReadonlyMap<string, string | undefined> };

interface Recalled {
  readonly declaration: Declaration;
  readonly contents: ReadonlyMap<string, string>;
}

/**
 * Gives a host the claims on a delegate that it had earlier, by the delegate's own history. Unlike an undo of the
 * transactions, it is not hindered by what siblings have claimed since.
 */
export function reverting(guest: Guest, earlier: Earlier): Intent {
  let recalled: Recalled | undefined;
  const declare = async (host: Host): Promise<Declaration> => {
    recalled ??= await recall(host as Connection, guest, earlier);
    return recalled.declaration;
  };
  // Siblings that share a claim go back one after the other.
  const intent = applying(declare, { prune: true }, ({ owner }) => guestOf(owner)?.owner === guest.owner);
  return {
    why: `revert for ${guest.host}`,
    aim: async (host, progress) => ({ ...(await intent.aim(host, progress)), contents: recalled?.contents }),
  };
}

async function recall(host: Connection, guest: Guest, earlier: Earlier): Promise<Recalled> {
  const { owner } = host.site;
  const roles = new Map(host.ledger.roles.filter((role) => role.owner === owner).map((role) => [role.id, role]));
  const entries = new Map<string, Entry | undefined>(host.ledger.entries);
  const wanted = 'editions' in earlier ? [...earlier.editions] : [];
  const hasEditions = (): boolean =>
    wanted.every(([id, edition]) => !edition || roles.get(id)?.editions?.[host.name] === edition);
  let reached = 'editions' in earlier && hasEditions();
  const history = (await readHistory(host)).filter(({ outcome }) => outcome === 'committed');
  for (const { name, record } of history.toReversed()) {
    if (reached) break;
    if (record?.owner !== owner) continue;
    for (const { address, before } of record.entries ?? []) entries.set(address, before);
    for (const { before, after } of record.roles ?? []) {
      if (before) roles.set(before.id, before);
      else if (after) roles.delete(after.id);
    }
    reached = 'before' in earlier ? idOf(name) === earlier.before : hasEditions();
  }
  if (!reached) {
    throw new HostFailure('impossible', {
      kind: 'history_trimmed',
      message: `The history no longer holds what ${guest.host} had here before.`,
      hint: 'Apply the earlier version of the role instead. "history" in ordain.yaml says how much is kept.',
    });
  }
  for (const [id, edition] of wanted) if (!edition) roles.delete(id);
  return { declaration: declarationOf(owner, roles, entries.values()), contents: contentsIn(history) };
}

/** Of every owner's transactions: what siblings share was saved by whichever of them replaced it. */
function contentsIn(history: readonly Past[]): Map<string, string> {
  return new Map(
    history.flatMap(({ name, record }) =>
      Object.entries(record?.contents ?? {}).map(([digest, path]) => [digest, historyPath(name, path)] as const),
    ),
  );
}

function declarationOf(
  owner: string,
  roles: ReadonlyMap<string, RoleRecord>,
  entries: Iterable<Entry | undefined>,
): Declaration {
  const goals = [...entries].flatMap((entry): Goal[] =>
    (entry?.claims ?? [])
      .filter((claim) => claim.owner === owner && roles.has(claim.role))
      .map((claim) => ({ ...goalOf(entry as Entry, claim), onRevoke: claim.onRevoke, via: claim.via })),
  );
  return {
    roles: [...roles.values()].map((role) => ({ ...role, assignedAt: [] })),
    goals,
    composed: goals.flatMap(({ via }) => via?.address ?? []),
    invariants: [],
    checks: [],
  };
}
