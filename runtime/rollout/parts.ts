import { groupBy } from '../../core/collections.ts';
import { equal, type Json } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import type { Host, Intent } from '../intent.ts';
import { type RoleRecord, roleKey } from '../ledger/model.ts';
import { planOf, type Stage } from '../stages.ts';
import type { RolePart } from './model.ts';

const keyOf = ({ owner, id }: RoleRecord): string => roleKey(owner, id);

/** What a plan does with each of a host's roles. It goes by the ledgers, and so needs no role's files. */
export function partsOf(host: Host, stage: Stage, intent: Intent): RolePart[] {
  const { ledger, acting } = stage.aim;
  const [before, after] = [byName(host.ledger.roles), byName(ledger.roles)];
  const changing = changingRoles(stage, host.site.owner);
  return [...new Set([...after.keys(), ...before.keys()])].map((name): RolePart => {
    const [was, is] = [before.get(name), after.get(name)];
    const acts = is?.find((record) => acting.has(keyOf(record)));
    const isUndone = intent.reverses && !equal((was ?? null) as Json, (is ?? null) as Json);
    const part = acts || !was ? 'applied' : !is || isUndone ? 'leaving' : 'held';
    const { rollout } = acts ?? was?.[0] ?? is?.[0] ?? {};
    const changes = part === 'leaving' || (is ?? []).some((record) => changing.has(keyOf(record)));
    const last = !is && !host.options.alone && host.site.fleet.hostsWith(name).length === 0;
    const user = last && host.site.fleet.userOf(name);
    return {
      name,
      part,
      ...(changes && { changes }),
      ...(last && { last }),
      ...(user && { wantedBy: `${user.role} on ${user.host}` }),
      ...(rollout && { rollout }),
    };
  });
}

function byName(roles: readonly RoleRecord[]): Map<string, RoleRecord[]> {
  return groupBy(roles, ({ name }) => name);
}

/** The roles that have steps, and those that include one. */
function changingRoles(stage: Stage, owner: string): Set<string> {
  const { steps, forecast } = planOf(stage);
  if (steps.length === 0) return new Set();
  const served = new Set(
    [...steps, ...forecast].flatMap(({ subject, serves }) => [subject, ...serves].map(formatAddress)),
  );
  const ids = new Set(stage.aim.goals.filter((goal) => served.has(formatAddress(goal))).map(({ role }) => role));
  const records = new Map(stage.aim.ledger.roles.map((record) => [keyOf(record), record]));
  for (const id of ids) for (const includer of records.get(roleKey(owner, id))?.includedBy ?? []) ids.add(includer);
  return new Set([...ids].map((id) => roleKey(owner, id)));
}
