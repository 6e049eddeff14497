import { isUtf8 } from 'node:buffer';
import { mapValues } from '../../core/collections.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Declaration, Goal } from '../../core/goal.ts';
import type { Json } from '../../core/json.ts';
import { MASK } from '../../core/secrets.ts';
import type { Site } from '../../core/site.ts';
import { type Fields, formatAddress, Unobserved } from '../../core/state.ts';
import { HostState } from '../observe/state.ts';

/** One goal as the planner gets it. */
export interface RenderedGoal {
  /** Under the key that the role wrote. */
  readonly address: string;
  readonly role: string;
  readonly source: Source;
  /** Fields and inputs. A content field holds its text; or, for a `source` or binary data, `{sha256, size}`. */
  readonly state: Fields;
  readonly requires: readonly string[];
  readonly priority: number;
  readonly onRevoke?: 'keep' | Fields;
  /** It can be rendered only once a step has changed what it reads. */
  readonly pending?: boolean;
  /** The other host that it is delegated to. */
  readonly on?: { readonly host: string; readonly whileChanging: boolean };
}

/** Undefined where the roles read something of a host. */
export function declareUnseen(site: Site, host: string): Declaration | undefined {
  try {
    return site.declare(host, {
      view: new HostState(site.systems, site.secrets),
      systems: site.systems,
      factsOf: () => undefined,
    });
  } catch (error) {
    if (error instanceof Unobserved) return undefined;
    throw error;
  }
}

export function renderedGoals({ goals, delegations = [] }: Declaration, site: Site): RenderedGoal[] {
  const delegated = delegations.flatMap(({ host, lasting, whileChanging }) => [
    ...rendered(lasting.goals, site).map((goal) => ({ ...goal, on: { host, whileChanging: false } })),
    ...rendered(whileChanging.goals, site).map((goal) => ({ ...goal, on: { host, whileChanging: true } })),
  ]);
  return [...rendered(goals, site), ...delegated];
}

function rendered(goals: readonly Goal[], site: Site): RenderedGoal[] {
  return goals.map((goal) => {
    const { role, priority, onRevoke, source } = goal;
    return {
      address: site.secrets.mask(formatAddress({ system: goal.system, key: goal.label ?? goal.key })),
      role,
      source: { file: source.file, line: source.line },
      state: shown({ ...goal.fields, ...goal.inputs }, goal, site),
      requires: goal.requires.map((address) => site.secrets.mask(formatAddress(address))),
      priority,
      ...(onRevoke && { onRevoke: onRevoke === 'keep' ? onRevoke : shown(onRevoke, goal, site) }),
      ...(goal.unrendered && { pending: true }),
    };
  });
}

function shown(fields: Fields, { system }: Goal, { systems, secrets, contents }: Site): Fields {
  return mapValues(fields, (value, name): Json => {
    const content = systems.get(system)?.fields.get(name)?.content ? contents.get(String(value)) : undefined;
    if (!content) return secrets.maskJson(value);
    if (secrets.has(value)) return MASK;
    if ('bytes' in content && isUtf8(content.bytes)) return secrets.mask(Buffer.from(content.bytes).toString());
    return { sha256: value, size: 'bytes' in content ? content.bytes.length : content.size };
  });
}
