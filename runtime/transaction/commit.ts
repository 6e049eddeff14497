import { digestOf } from '../../core/contents.ts';
import { equal, type Json } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import { formatAddress } from '../../core/state.ts';
import type { Connection } from '../connection.ts';
import { implementationsOf, isRechosen, systemsOf } from '../implementations.ts';
import type { Aim, Host } from '../intent.ts';
import { carriedFor } from '../ledger/carried.ts';
import { writeLedger } from '../ledger/file.ts';
import { type Ledger, type RoleRecord, roleKey } from '../ledger/model.ts';
import { concluded, contentsNeeded, historyNeeded, sameEntry, withArrivals, withWrites } from '../ledger/record.ts';
import { packSealed } from '../sealed.ts';
import type { Stamp } from '../stamp.ts';
import type { WatchRecords } from '../watches.ts';
import type { Found, TransactionRecord, Write } from './records.ts';
import { journalPath, Staging } from './staging.ts';

/** How a transaction changes the ledger. */
export class LedgerChange {
  /** Where the steps saved the contents that they replaced, by digest, within the journal. */
  readonly saved = new Map<string, string>();
  readonly entries: Ledger['entries'];
  readonly changedEntries: NonNullable<TransactionRecord['entries']>;

  constructor(
    private readonly host: Host,
    private readonly aim: Aim,
    private readonly writes: readonly Write[],
    watches: WatchRecords,
    found: readonly Found[] = [],
  ) {
    const { state, ledger } = host;
    for (const write of writes)
      for (const [digest, path] of this.savedBy(write)) if (!this.saved.has(digest)) this.saved.set(digest, path);
    const written =
      aim.finalEntries ?? withWrites(aim.ledger.entries, writes, state.systems, (digest) => this.hasContent(digest));
    this.entries = concluded(aim.finalEntries ?? withArrivals(written, found, state), aim, state, watches);
    this.changedEntries = [...new Set([...ledger.entries.keys(), ...this.entries.keys()])]
      .map((address) => ({ address, before: ledger.entries.get(address), after: this.entries.get(address) }))
      .filter(({ before, after }) => !sameEntry(before, after));
  }

  get isEmpty(): boolean {
    return (
      this.writes.length === 0 &&
      this.changedEntries.length === 0 &&
      !isRechosen(this.host) &&
      this.roleChanges(this.aim.ledger.roles).length === 0
    );
  }

  /**
   * Stages the new ledger and all that it needs. Gives the shell that commits, and what it saves for good.
   * A rollback leaves nothing of it.
   */
  async stage(
    host: Connection,
    record: TransactionRecord,
    name: string,
    rescued: ReadonlySet<string>,
  ): Promise<{ commit: string; rescues: Map<string, string> }> {
    const { site, state, session } = host;
    const staging = new Staging();
    const keeps: string[] = [];
    const stored = [...contentsNeeded(this.entries.values(), state.systems)].filter((digest) =>
      this.hasContent(digest),
    );
    const had = new Set(host.ledger.stored);
    for (const digest of stored.filter((candidate) => !had.has(candidate))) {
      keeps.push(`ordain_keep contents/${digest} ${this.bring(digest, staging)}`);
    }
    const rescues = new Map<string, string>();
    for (const write of this.writes.filter((candidate) => rescued.has(formatAddress(candidate)))) {
      for (const path of this.toRescue(write, staging)) {
        const target = `rescued/${record.id}-${rescues.size + 1}-${write.key.replace(/[^\w.-]+/g, '_').slice(-80)}`;
        keeps.push(`mkdir -p "$ordain_state/rescued"; ordain_keep ${target} ${journalPath(path)}`);
        rescues.set(formatAddress(write), target);
      }
    }
    const systems = carriedFor(
      [...this.entries.values()].map((entry) => entry.system),
      host.unbound,
    );
    const ledger = { ...this.ledgerWith(record.stamp, stored), systems };
    const files = writeLedger(ledger, name, site.secrets);
    staging.add(journalPath('ledger'), { bytes: files.ledger });
    if (files.secrets) {
      staging.add(journalPath('staged/secrets'), { bytes: files.secrets });
      keeps.push(`ordain_keep contents/secrets-${name} ${journalPath('staged/secrets')}`);
    }
    const whole = { ...record, ...this.forHistory(ledger.roles) };
    staging.add(journalPath('staged/record'), { bytes: packSealed(whole, site.secrets, ledger.salt) });
    const commit = [
      await staging.send(session),
      ...keeps,
      `mv ${journalPath('staged/record')} ${journalPath('record')}`,
      'ordain_commit',
      `ordain_archive ${name} committed`,
      `ordain_sweep_contents ${quote([...stored, `secrets-${name}`].join(' '))}`,
      `ordain_trim_history ${site.history.keep} ${site.history.days} ${quote(historyNeeded(this.entries.values()).join(' '))}`,
    ];
    return { commit: commit.join('\n'), rescues };
  }

  /** The files in the journal that hold what a step replaced. A part has none of its own, so its fields are written out. */
  private toRescue(write: Write, staging: Staging): string[] {
    if (!this.host.state.systems.get(write.system)?.definition.part_of)
      return this.savedBy(write).map(([, path]) => path);
    const path = `staged/part.${digestOf(formatAddress(write))}`;
    const texts = Object.values(write.before).filter((value) => typeof value === 'string');
    staging.add(journalPath(path), texts.map((text) => `${text}\n`).join(''));
    return [path];
  }

  private hasContent(digest: string): boolean {
    const { site, ledger } = this.host;
    return (
      this.saved.has(digest) ||
      site.contents.has(digest) ||
      ledger.stored.includes(digest) ||
      this.aim.contents?.has(digest) === true
    );
  }

  /** The shell word for a file on the host that holds this content. */
  private bring(digest: string, staging: Staging): string {
    const saved = this.saved.get(digest);
    if (saved) return journalPath(saved);
    const earlier = this.aim.contents?.get(digest);
    if (earlier) return `"$ordain_state"/${quote(earlier)}`;
    const path = journalPath(`staged/kept.${digest}`);
    staging.add(path, this.host.site.contents.get(digest) ?? '', digest);
    return path;
  }

  private savedBy({ system, before, after, fields, saved }: Write): [digest: string, path: string][] {
    const contents = [...(this.host.state.systems.get(system)?.fields.values() ?? [])].filter((field) => field.content);
    return contents.flatMap(({ name }) => {
      const digest = before[name];
      const replaced = digest !== after[name] && (fields.includes(name) || after[name] === undefined);
      return saved && replaced && typeof digest === 'string' && digest !== digestOf('')
        ? [[digest, `${saved}/${name}`]]
        : [];
    });
  }

  private ledgerWith(stamp: Stamp, stored: readonly string[]): Ledger {
    const { aim, host } = this;
    const claiming = new Set(
      this.changedEntries.flatMap(({ after }) => after?.claims.map((c) => roleKey(c.owner, c.role)) ?? []),
    );
    const changed = new Set(this.roleChanges(aim.ledger.roles).map(({ after }) => after));
    const roles = aim.ledger.roles.map((role) => {
      const key = roleKey(role.owner, role.id);
      return aim.acting.has(key) && (this.writes.length > 0 || claiming.has(key) || changed.has(role))
        ? { ...role, stamp }
        : role;
    });
    return {
      ...aim.ledger,
      entries: this.entries,
      roles,
      stored,
      implementations: implementationsOf(
        systemsOf(this.entries.values()),
        host.state.systems,
        host.ledger.implementations,
      ),
      changed: { ...host.ledger.changed, [host.site.owner]: stamp },
    };
  }

  private roleChanges(roles: readonly RoleRecord[]): NonNullable<TransactionRecord['roles']> {
    const byKey = (list: readonly RoleRecord[]): Map<string, RoleRecord> =>
      new Map(list.map((role) => [roleKey(role.owner, role.id), role]));
    const [then, now] = [byKey(this.host.ledger.roles), byKey(roles)];
    return [...new Set([...then.keys(), ...now.keys()])]
      .map((key) => ({ before: then.get(key), after: now.get(key) }))
      .filter(({ before, after }) => !equal(before as Json | undefined, after as Json | undefined));
  }

  /** All that undoing the transaction needs. */
  private forHistory(roles: readonly RoleRecord[]): Partial<TransactionRecord> {
    const last = new Map(this.writes.map((write) => [formatAddress(write), write.after]));
    const salvages = new Map<string, string | undefined>();
    const isSalvaged = ({ system, before }: Write): boolean =>
      before.exists || this.host.state.systems.get(system)?.fields.get('salvage')?.schema['x-on-create'] === true;
    for (const write of this.writes.filter(isSalvaged)) {
      if (!write.after.exists || !salvages.has(formatAddress(write))) salvages.set(formatAddress(write), write.salvage);
    }
    const own = withWrites(new Map(), this.writes, this.host.state.systems, () => true);
    const changes = [...own].flatMap(([address, entry]) => {
      const after = this.host.state.resource(entry) ?? last.get(address);
      return after ? [{ ...entry, after, salvage: salvages.get(address) }] : [];
    });
    return {
      changes,
      contents: Object.fromEntries(this.saved),
      entries: this.changedEntries,
      roles: this.roleChanges(roles),
    };
  }
}
