import { type Content, digestOf } from '../../core/contents.ts';
import type { Declaration, Goal } from '../../core/goal.ts';
import { compileQuery } from '../../core/jq/index.ts';
import type { Pace } from '../../core/rollout.ts';
import type { Site } from '../../core/site.ts';
import type { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import { groundsOf, outdatedPlan } from '../fingerprint.ts';
import type { Host, Intent } from '../intent.ts';
import { type ApplyOptions, applying } from '../intents/apply.ts';
import type { Declarer } from '../intents/declare.ts';
import type { HostReport } from '../report.ts';
import type { Stage } from '../stages.ts';
import { isCovered, type Portable, readPortable, Veil, writePortable } from './portable.ts';

const PLAN_FORMAT = 1;

type SavedDeclaration = Omit<Declaration, 'invariants'> & {
  readonly invariants: readonly (Omit<Declaration['invariants'][number], 'query'> & { readonly query: string })[];
};

interface SavedHost {
  readonly declaration: SavedDeclaration;
  /** Hashes of what the plan does and relies on, one for each resource. */
  readonly grounds: readonly string[];
}

export interface SavedPlan<Opening> extends Portable {
  /** How the project was opened. */
  readonly opening: Opening;
  readonly owner: string;
  readonly options: ApplyOptions & Pace;
  /** The plans as they were shown. */
  readonly report: { readonly [name: string]: HostReport };
  readonly hosts: { readonly [name: string]: SavedHost };
  /** By digest. A `source` stays where it is, and must still be the same when it is sent. */
  readonly contents: { readonly [digest: string]: { readonly base64: string } | Exclude<Content, { bytes: unknown }> };
}

/** Collects plans as they are made, to save them in one file. */
export class PlanSaver {
  private readonly veil: Veil;
  private readonly declarations = new Map<string, Declaration>();
  private readonly hosts: Record<string, SavedHost> = {};

  constructor(private readonly site: Site) {
    this.veil = new Veil(site.secrets);
  }

  noting(declare: Declarer['declare']): Declarer['declare'] {
    return async (host) => {
      const declaration = await declare(host);
      this.declarations.set(host.name, declaration);
      return declaration;
    };
  }

  add(host: Connection, stage: Stage): void {
    const { roles, goals, invariants, checks, login, composed, delegations } = this.declarations.get(
      host.name,
    ) as Declaration;
    const declaration = {
      composed,
      delegations,
      roles,
      goals,
      checks,
      login,
      invariants: invariants.map((invariant) => ({ ...invariant, query: invariant.query.text })),
    };
    const hash = (text: string): string => (this.site.secrets.has(text) ? this.veil.hash(text) : digestOf(text));
    this.hosts[host.name] = {
      declaration: this.veil.cover(declaration),
      grounds: [...groundsFor(host, stage).values()].map(hash),
    };
  }

  write<Opening>(
    path: string,
    opening: Opening,
    options: ApplyOptions & Pace,
    report: SavedPlan<Opening>['report'],
  ): void {
    const { secrets, contents, owner } = this.site;
    const saved = [...contents].flatMap(([digest, content]) => {
      if (secrets.has(digest) || ('bytes' in content && secrets.has(Buffer.from(content.bytes).toString()))) return [];
      return [[digest, 'bytes' in content ? { base64: Buffer.from(content.bytes).toString('base64') } : content]];
    });
    const header = { ordain: 'plan', format: PLAN_FORMAT, salt: this.veil.salt } as const;
    const plan: SavedPlan<Opening> = {
      ...header,
      opening: this.veil.cover(opening),
      owner,
      options,
      report,
      hosts: this.hosts,
      contents: Object.fromEntries(saved),
    };
    writePortable(path, plan);
  }
}

export function readSavedPlan<Opening>(path: string): SavedPlan<Opening> {
  return readPortable<SavedPlan<Opening>>(path, 'plan', PLAN_FORMAT);
}

/** Plans the saved declaration again, and runs it only if that gives the saved plan, on the same grounds. */
export function applyingSaved(saved: SavedPlan<unknown>, site: Site, declarer: Declarer): Intent {
  const veil = new Veil(site.secrets, saved.salt);
  const vetted = new WeakSet<Host>();
  for (const [digest, content] of Object.entries(saved.contents)) {
    site.contents.set(digest, 'base64' in content ? { bytes: Buffer.from(content.base64, 'base64') } : content);
  }
  const declare = async (host: Host): Promise<Declaration> => {
    const { declaration: covered } = saved.hosts[host.name] as SavedHost;
    const rereads = vetted.has(host) && allGoals(covered).some((goal) => goal.reads?.length);
    const lacking = allGoals(covered).some((goal) =>
      Object.entries(goal.fields).some(
        ([field, digest]) =>
          site.systems.get(goal.system)?.fields.get(field)?.content && !site.contents.has(String(digest)),
      ),
    );
    const live = rereads || lacking || isCovered(covered) ? await declarer.declare(host) : undefined;
    const { invariants, goals, ...rest } = live ? veil.uncover(covered, live) : covered;
    if (
      isCovered([
        allGoals({ goals, delegations: rest.delegations }).map(({ key, fields, inputs }) => [key, fields, inputs]),
        rest.checks.map((check) => check.script),
      ])
    ) {
      const message = 'The plan needs a secret value that the project no longer gives. Nothing was changed.';
      throw new HostFailure('impossible', {
        kind: 'plan_outdated',
        message,
        hint: 'Pass the same vault password and variables, or make a new plan.',
      });
    }
    // What is rendered from the host's state can only be rendered again once the steps before it have run.
    const fresh = (list: readonly Goal[], reading: boolean): Goal[] =>
      list.filter((goal) => Boolean(goal.reads?.length) === reading);
    const current = rereads && live ? [...fresh(goals, false), ...fresh(live.goals, true)] : goals;
    return {
      ...rest,
      goals: current,
      ...(rereads && allGoals({ ...rest, goals: [] }).some(({ reads }) => reads) && { delegations: live?.delegations }),
      invariants: invariants.map((invariant) => ({ ...invariant, query: compileQuery(invariant.query) })),
    };
  };
  return {
    ...applying(declare, saved.options),
    why: 'apply --plan',
    delegation: { does: 'declare', ...saved.options, saved: saved.report },
    vet(host, stage) {
      const expected = new Set(saved.hosts[host.name]?.grounds);
      const grounds = groundsFor(host as Connection, stage);
      const same = (text: string): boolean =>
        expected.has(digestOf(text)) || (site.secrets.has(text) && expected.has(veil.hash(text)));
      const changed = [...grounds].filter(([, text]) => !same(text)).map(([name]) => name);
      if (changed.length > 0 || grounds.size !== expected.size) throw outdatedPlan('it was saved', changed);
      vetted.add(host);
    },
  };
}

function allGoals({ goals, delegations = [] }: Pick<Declaration, 'goals' | 'delegations'>): Goal[] {
  return [...goals, ...delegations.flatMap(({ lasting, whileChanging }) => [...lasting.goals, ...whileChanging.goals])];
}

function groundsFor(host: Connection, stage: Stage): Map<string, string> {
  const grounds = groundsOf(stage, host.state).set(
    'The account or its state folder',
    `${host.store.user} ${host.store.dir}`,
  );
  return new Map([...grounds].map(([name, text]) => [name, `${name} ${text}`]));
}
