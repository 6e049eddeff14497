import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { readHistory } from '../commands/history.ts';
import { Connection } from '../connection.ts';
import type { Host } from '../intent.ts';
import type { RoleRecord } from '../ledger/model.ts';

/** Tells a mistyped role from one that is gone already, so that taking a role off twice is no error. */
export class RoleName {
  private readonly known = new Set<string>();

  constructor(private readonly given: string) {}

  /** In the host's ledger, then in the project, and only then in the host's history, which takes a round trip. */
  async lookFor(host: Host): Promise<void> {
    this.learn(host.ledger.roles);
    if (this.isKnown) return;
    for (const name of host.site.roleNames()) this.known.add(name);
    if (this.isKnown || !(host instanceof Connection)) return;
    const changes = (await readHistory(host)).flatMap(({ record }) => record?.roles ?? []);
    this.learn(changes.flatMap(({ before, after }) => before ?? after ?? []));
  }

  refuseIfUnknown(): void {
    if (this.isKnown) return;
    throw new InputError({
      kind: 'unknown_role',
      message: `There is no role "${this.given}", in the project or on these hosts.`,
      hint: didYouMean(this.given, this.known) ?? '"ordain status" lists the roles that each host holds.',
      sources: [],
    });
  }

  private get isKnown(): boolean {
    return this.known.has(this.given);
  }

  private learn(roles: readonly RoleRecord[]): void {
    for (const { id, name } of roles) this.known.add(id).add(name);
  }
}
