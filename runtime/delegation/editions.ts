import { digestOf } from '../../core/contents.ts';
import type { Declaration, RoleInstance } from '../../core/goal.ts';
import { canonical, type Json } from '../../core/json.ts';
import { Veil } from '../commands/portable.ts';
import type { Host } from '../intent.ts';

/**
 * The roles, each with a digest of what it has on each delegate. So a change there is a transaction here as well, which
 * `undo` can reverse, and yet this host learns nothing of another's goals.
 */
export function withEditions({ roles, delegations }: Declaration, { site, name }: Host): readonly RoleInstance[] {
  if (!delegations) return roles;
  const veil = new Veil(site.secrets, `${site.owner} ${name}`);
  return roles.map((role) => {
    const editions = delegations.flatMap(({ host, lasting, whileChanging }) => {
      const claims = lasting.goals
        .filter((goal) => goal.role === role.id)
        .map(({ system, key, fields, inputs, priority, onRevoke }) =>
          canonical(veil.cover<Json>([system, key, fields, inputs, priority, onRevoke ?? null])),
        );
      if (claims.length > 0) return [[host, digestOf(claims.sort().join('\n')).slice(0, 16)]];
      return whileChanging.goals.some((goal) => goal.role === role.id) ? [[host, '']] : [];
    });
    return editions.length > 0 ? { ...role, editions: Object.fromEntries(editions) } : role;
  });
}
