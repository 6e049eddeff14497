import { elementsOf, operatorsOf } from '../../../core/conditions.ts';
import type { Observed, ObserveRequest, Observer } from '../../../core/definition.ts';
import type { Json } from '../../../core/json.ts';
import { Unknown } from '../../../core/state.ts';
import text from '../observe.sh';
import { tablesOf, usersIn } from '../observe.ts';
import { Accounts, type Detail, matching, searching } from './directory.ts';
import { type Item, valuesOf } from './ldif.ts';

const CRYPT = /^\{crypt\}/i;
const CLEAR = '{CLEARTEXT}';

export const observe: Observer = {
  script: (request) => {
    const { keys, all } = request;
    const names = all ? undefined : keys;
    return searching(
      { text, args: keys, env: { all: all ? '1' : '0' } },
      {
        filters: [
          matching('user', 'uid', names),
          matching('group', 'memberUid', names),
          matching('group', 'cn', [...new Set([...keys, ...keys.flatMap((key) => groupsWanted(request, key))])]),
        ],
        attributes: 'gecos homeDirectory loginShell userPassword memberUid',
        related: 'group',
      },
    );
  },
  *parse(output, request): Iterable<[string, Observed | Unknown]> {
    const local = tablesOf(output);
    const [users, groups] = [new Accounts(output, 'user'), new Accounts(output, 'group')];
    const locals = new Set(local.users.map(([name]) => name));
    const others = users.entries().filter(([name]) => !locals.has(name));
    const tables = {
      users: local.users,
      others,
      groups: [...local.groups, ...groups.entries()],
      shadow: [...local.shadow, ...others.map(([name = '']) => [name, hashOf(users.get(name))])],
    };
    const groupNames = new Set(tables.groups.map(([name]) => name));
    for (const [name, seen] of usersIn(tables, request)) {
      const doubt = locals.has(name) ? undefined : users.doubtAbout(name);
      const detail: Detail = { item: users.get(name), groups, hasNamesake: groupNames.has(name) };
      yield [
        name,
        doubt ?? (seen instanceof Unknown ? seen : { ...seen, $detail: { ...detail, declared: seen.$detail } }),
      ];
    }
  },
};

function groupsWanted(request: ObserveRequest, key: string): Json[] {
  return Object.values(operatorsOf(request.wanted(key)?.groups ?? [], true) ?? {}).flatMap(elementsOf);
}

/** As /etc/shadow would hold it. A scheme other than crypt stays in front of its hash, so that it can be put back. */
function hashOf(item: Item | undefined): string {
  const [stored] = item ? valuesOf(item, 'userPassword') : [];
  if (stored === undefined) return '!';
  return stored.startsWith('{') ? stored.replace(CRYPT, '') : `${CLEAR}${stored}`;
}

/** The values of userPassword for what `hashOf` gives. */
export function storedFormOf(hash: string): string[] {
  if (hash === '!') return [];
  return [hash.startsWith(CLEAR) ? hash.slice(CLEAR.length) : hash.startsWith('{') ? hash : `{CRYPT}${hash}`];
}
