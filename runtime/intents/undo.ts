import { InputError, type Problem } from '../../core/diagnostics.ts';
import { canonical, type Json } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import { noSuchTransaction, type Past, readHistory } from '../commands/history.ts';
import type { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import { displacedUndo } from '../implementations.ts';
import { type Aim, emptyAim, type Host, type Intent } from '../intent.ts';
import { type Entry, type Ledger, type RoleRecord, roleKey, wasCreated } from '../ledger/model.ts';
import { sameEntry } from '../ledger/record.ts';
import type { Release } from '../ledger/release.ts';
import {
  type Change,
  changeAsClause,
  historyPath,
  idOf,
  madeBy,
  type TransactionRecord,
  takesSalvage,
} from '../transaction/records.ts';
import { isOpen, type LatestRun, lastOwn, latestRun, notOfRun } from './latest-run.ts';
import { restore, watchers } from './releasing.ts';

interface Chosen {
  readonly name: string;
  readonly record: TransactionRecord;
}

/**
 * Reverses a committed transaction, ledger included: the one with `id`, or the last that is not an undo or undone.
 * Of several hosts, only those that the latest run has changed are taken back.
 */
export function undoing(id: string | undefined): Intent {
  const chosenFor = new WeakMap<Host, Chosen | Problem>();
  let latest: LatestRun | undefined;
  return {
    why: 'undo',
    delegation: { does: 'undo' },
    reverses: true,
    async survey(site, options) {
      if (id === undefined && site.hosts.length > 1) latest = await latestRun(site, options);
    },
    review(plans) {
      const refusals = [...plans.values()].map((report) =>
        report.warnings.find(({ kind }) => kind === 'unknown_transaction'),
      );
      if (refusals[0] && refusals.every(Boolean)) throw new InputError(refusals[0]);
    },
    async aim(host) {
      // What is in the way is asked once: later stages see the changes of the undo itself.
      const chosen = chosenFor.get(host) ?? (await choose(host as Connection, id, latest));
      chosenFor.set(host, chosen);
      return 'kind' in chosen ? { ...emptyAim(host.ledger), warnings: [chosen] } : reverse(host, chosen);
    },
  };
}

async function choose(host: Connection, id: string | undefined, latest?: LatestRun): Promise<Chosen | Problem> {
  const history = await readHistory(host);
  const open = (past: Past): boolean => isOpen(past, history);
  const past = id === undefined ? lastOwn(history) : history.findLast(({ name }) => idOf(name) === id);
  const nothing = (message: string): Problem => ({ kind: 'nothing_to_undo', message, sources: [] });
  if (!past) return id === undefined ? nothing('The history holds nothing to undo.') : noSuchTransaction(id);
  if (!open(past))
    return nothing(`Transaction ${id} ${past.outcome === 'committed' ? 'has been undone already' : 'did not commit'}.`);
  if (!past.record)
    throw new HostFailure('impossible', {
      kind: 'history_damaged',
      message: `The record of transaction ${idOf(past.name)} cannot be read.`,
    });
  if (latest && past.record.stamp.run !== latest.stamp.run) return notOfRun(host.name, latest);
  const made = madeBy(past.record);
  const displaced = displacedUndo(made, host, past.record.id);
  if (displaced.length > 0) throw new HostFailure('impossible', displaced);
  host.reversing = made;
  await host.adopt(past.record.systems);
  const later = history.slice(history.indexOf(past) + 1).filter(open);
  const obstacles = await obstaclesTo(host, past.record, later);
  if (obstacles.length > 0) throw new HostFailure('impossible', obstacles);
  return { name: past.name, record: past.record };
}

async function obstaclesTo(
  { state, ledger }: Host,
  record: TransactionRecord,
  later: readonly Past[],
): Promise<Problem[]> {
  const found = new Map<string, string>();
  const clauses = (record.changes ?? []).map(changeAsClause);
  state.takeInterest(clauses);
  await state.observe(clauses);
  for (const clause of clauses) {
    const unmet = state.unmet(clause) ?? [];
    if (unmet.length > 0) found.set(formatAddress(clause), `has changed since, in: ${unmet.join(', ')}`);
  }
  const lasting = (entry: Entry | undefined): Entry | undefined => entry && { ...entry, watched: undefined };
  const own = new Set(record.entries?.map(({ address }) => address));
  for (const { address, after } of record.entries ?? []) {
    if (!found.has(address) && !sameEntry(lasting(after), lasting(ledger.entries.get(address))))
      found.set(address, 'is claimed otherwise now');
  }
  const made = new Set(record.changes?.filter(wasCreated).map(formatAddress));
  for (const [address, { relies }] of ledger.entries) {
    const needed = own.has(address) ? undefined : Object.keys(relies ?? {}).find((relied) => made.has(relied));
    if (needed) found.set(address, `needs ${needed}, which that transaction made`);
  }
  return [...found].map(([address, what]) => {
    const culprits = later.flatMap(({ record: other }) => {
      const touches =
        other?.entries?.some((e) => e.address === address) || other?.changes?.some((c) => formatAddress(c) === address);
      return other && touches ? [other] : [];
    });
    return {
      kind: 'later_change',
      message: `Transaction ${record.id} cannot be undone: ${address} ${what}.`,
      details: culprits.map(
        ({ id, why, stamp }) => `Transaction ${id} (${why}, by ${stamp.who} at ${stamp.when}) is in the way.`,
      ),
      hint:
        culprits.length > 0
          ? `Undo ${culprits
              .map(({ id }) => id)
              .toReversed()
              .join(', then ')} first.`
          : 'It was changed outside Ordain. Put it back first.',
      sources: [],
    };
  });
}

async function reverse(host: Host, { name, record }: Chosen): Promise<Aim> {
  const contents = new Map(
    Object.entries(record.contents ?? {}).map(([digest, path]) => [digest, historyPath(name, path)]),
  );
  const claim = {
    owner: record.owner,
    role: `transaction ${record.id}`,
    fields: {},
    inputs: {},
    priority: 0,
    source: { file: historyPath(name, 'record'), line: 1 },
  };
  const releases = (record.changes ?? []).map(
    (entry): Release => ({
      address: formatAddress(entry),
      entry: withSalvage(withItsLoss(entry), name, host),
      whole: true,
      units: entry.written,
      reason: claim,
      leaving: [],
      staying: [],
      shared: new Set(),
    }),
  );
  const { releasing: _, ...restored } = await restore(host, releases, [...contents.keys(), ...host.ledger.stored], {});
  const labels = new Map(
    record.entries?.map(({ address, before, after }) => [address, (after?.claims[0] ?? before?.claims[0])?.label]),
  );
  const ledger = ledgerBefore(host.ledger, record);
  return {
    ...emptyAim(ledger),
    ...restored,
    restorations: restored.restorations.map((restoration) => ({
      ...restoration,
      // The transaction's own order is reversed as a whole, so nothing needs a stage before the rest.
      first: false,
      attempts: restoration.attempts.map((goal) => ({
        ...goal,
        label: labels.get(restoration.address),
        before: claim.role,
      })),
    })),
    why: `undo ${record.id}`,
    contents,
    finalEntries: ledger.entries,
    bystanders: [...watchers(host.ledger, host), ...watchers(ledger, host)].map((goal) => ({
      ...goal,
      before: claim.role,
    })),
    released: (record.roles ?? []).flatMap(({ before, after }) => (after && !before ? [{ role: after.id }] : [])),
  };
}

/** What a later step of the transaction took along, as a package does its stopped service, comes back as well. */
function withItsLoss(change: Change): Change {
  if (change.after.exists || change.written.includes('exists')) return change;
  return { ...change, prior: { ...change.prior, exists: true }, written: [...change.written, 'exists'] };
}

function withSalvage(change: Change, name: string, { state }: Host): Entry {
  if (!takesSalvage(state.systems.get(change.system))) return change;
  const { salvage: _, ...inputs } = change.inputs;
  return { ...change, inputs: { ...inputs, ...(change.salvage && { salvage: historyPath(name, change.salvage) }) } };
}

function ledgerBefore(ledger: Ledger, record: TransactionRecord): Ledger {
  const entries = new Map(ledger.entries);
  for (const { address, before } of record.entries ?? []) {
    if (before) entries.set(address, before);
    else entries.delete(address);
  }
  const keyOf = (role: RoleRecord): string => roleKey(role.owner, role.id);
  const roles = new Map(ledger.roles.map((role) => [keyOf(role), role]));
  const claiming = new Set(
    [...entries.values()].flatMap((entry) => entry.claims.map((each) => roleKey(each.owner, each.role))),
  );
  for (const { before, after } of record.roles ?? []) {
    const key = keyOf((before ?? after) as RoleRecord);
    // A role that a later transaction has applied again stays as that one left it.
    const untouched = canonical(roles.get(key) as Json | undefined) === canonical(after as Json | undefined);
    if (before && (untouched || !roles.has(key))) roles.set(key, before);
    else if (!before && !claiming.has(key)) roles.delete(key);
  }
  return { ...ledger, entries, roles: [...roles.values()].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)) };
}
