import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Host, Inventory } from '../inventory/model.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { isDict, Secret } from '../values.ts';
import { Written } from '../written.ts';
import type { Use } from './model.ts';
import { parseUse } from './parse.ts';
import type { Rendering } from './rendering.ts';

const VARIABLE = 'ordain_roles';

/** A role that a host is to have, with its arguments as they were written. */
export interface Assignment extends Use {
  readonly args: ReadonlyMap<string, Written>;
  /** Every entry that adds to it, the one of the highest precedence first. */
  readonly entries: readonly Written[];
}

export const NOTHING_ASSIGNED: Problem = {
  kind: 'nothing_assigned',
  message: 'The inventory assigns no role to these hosts.',
  sources: [],
  hint: `Assign one in group_vars or host_vars, as "${VARIABLE}: {NAME: {}}", or name a role's file or folder.`,
};

/** Whether any `ordain_roles` reaches the host, even an empty one. */
export function hasAssignments(host: Host, inventory: Inventory): boolean {
  return host.definitions(VARIABLE).length > 0 || inventory.extraDefinitions.some(({ name }) => name === VARIABLE);
}

/** The entries of every `ordain_roles` that reaches a host, by role; the highest precedence comes first. */
export function entriesFor(host: Host, inventory: Inventory, rendering: Rendering): Map<string, Written[]> {
  const extra = inventory.extraDefinitions.filter(({ name }) => name === VARIABLE);
  const byId = new Map<string, Written[]>();
  for (const variable of [...host.definitions(VARIABLE), ...extra]) {
    const entries = rendering.findings.attempt(() =>
      opened(Written.of(variable), rendering).entries(
        `"${VARIABLE}"`,
        'a map from each role to its arguments, as in shop: {port: 80}',
      ),
    );
    for (const [id, written] of entries ?? []) entry(byId, id, () => []).unshift(written);
  }
  return byId;
}

/** Merges arguments key by key. `false` opts out, and drops the entries below it. */
export function assignmentOf(id: string, written: readonly Written[], rendering: Rendering): Assignment | undefined {
  const args = new Map<string, Written>();
  const entries: Written[] = [];
  for (const place of written) {
    const given = opened(place, rendering);
    if (given.value === false) break;
    entries.push(place);
    if (given.value === true) continue;
    for (const [name, value] of given.entries(`"${id}"`, 'a map of arguments, true or false')) {
      if (!args.has(name)) args.set(name, value);
    }
  }
  return entries[0] && { ...parseUse(id, entries[0]), args, entries };
}

/** A map whose own values are left to render later, so that an argument which is overridden never is. */
export function opened(written: Written, rendering: Rendering): Written {
  const { value } = written;
  if (value instanceof Secret) {
    const revealed = value.reveal();
    if (!isDict(revealed)) return opened(written.holding(revealed), rendering);
    return written.holding(new Map([...revealed].map(([key, item]) => [key, new Secret(() => item)])));
  }
  if (typeof value !== 'string' || !isTemplate(value)) return written;
  const final = rendering.capture(written);
  return written.holding(final === undefined ? false : final);
}
