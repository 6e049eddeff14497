import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Check, Delegation, Goal } from '../../core/goal.ts';
import type { Connection } from '../connection.ts';
import type { Aim, DelegationPolicy, Intent } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import type { RoleRecord } from '../ledger/model.ts';
import { type Noted, readNote } from './note.ts';

/** What planning a host has shown of its dealings with other hosts. */
export interface Declarant {
  readonly name: string;
  readonly policy: DelegationPolicy;
  readonly noted: readonly Noted[];
  readonly delegations: readonly Delegation[];
  /** Its roles now, and once the run has committed. */
  readonly before: readonly RoleRecord[];
  readonly after: readonly RoleRecord[];
  readonly checks: readonly Check[];
  /** Another run is changing it. */
  readonly busy: boolean;
  readonly warnings: readonly Problem[];
}

/** Keeps what a command's planning shows of one host. */
export class Onlooker {
  /** Undefined where the host has nothing to do with others. */
  declarant: Declarant | undefined;
  /** The goals of the host's own. */
  goals: readonly Goal[] = [];
  readonly intent: Intent;
  private declared: Pick<Declarant, 'delegations' | 'warnings'> | undefined;

  constructor(
    intent: Intent,
    private readonly declarer: Declarer,
  ) {
    const aim: Intent['aim'] = async (host, progress) => {
      const aimed = await intent.aim(host, progress);
      await this.see(host as Connection, aimed);
      return aimed;
    };
    this.intent = intent.delegation ? { ...intent, aim } : intent;
  }

  /** Without `aim`, the host has not been planned. */
  async see(host: Connection, aim?: Aim): Promise<void> {
    const policy = this.intent.delegation;
    if (!policy) return;
    this.goals = aim?.goals ?? [];
    const noted = readNote(host);
    const takesBack = aim !== undefined && (policy.does === 'release' || policy.does === 'undo');
    const { delegations = [], warnings } = takesBack ? await this.declare(host) : { ...aim, warnings: [] };
    const returning = aim?.ledger.roles.some(({ editions }) => editions);
    if (noted.length + delegations.length + warnings.length === 0 && !returning) return;
    this.declarant = {
      ...{ name: host.name, policy, noted, delegations, warnings },
      before: host.ledger.roles,
      after: (aim ?? host).ledger.roles,
      checks: aim?.checks ?? [],
      busy: host.store.journal === 'busy',
    };
  }

  /** Revoking and undoing need no role's files, but only those say what must hold elsewhere meanwhile. */
  private async declare(host: Connection): Promise<Pick<Declarant, 'delegations' | 'warnings'>> {
    if (!host.ledger.roles.some(({ owner, editions }) => editions && owner === host.site.owner))
      return { delegations: [], warnings: [] };
    try {
      this.declared ??= { delegations: (await this.declarer.declare(host)).delegations ?? [], warnings: [] };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const warning = {
        kind: 'roles_unreadable',
        message: "This host's roles cannot be read, so their while_changing goals are not set for this change.",
        details: error.problems.map(({ message }) => message),
        sources: [],
      };
      this.declared = { delegations: [], warnings: [warning] };
    }
    return this.declared;
  }
}
