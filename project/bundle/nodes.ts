import type { Expression, Statement } from '../jinja/syntax/ast.ts';

type Node = Expression | Statement;

const MUTATORS = new Set('append extend insert remove pop popitem clear update setdefault sort reverse'.split(' '));
const LOCAL_FILTERS = new Set(['realpath', 'expanduser', 'expandvars', 'fileglob']);
const LOCAL_TESTS = /^(?:(?:is_)?(?:file|link)|directory|is_dir|exists)$/;

function isNode(value: object): value is Node {
  return 'type' in value && 'line' in value;
}

/** The nearest nodes within a node, or within any part of one. */
export function childrenOf(part: object): Node[] {
  if (isNode(part) && part.type === 'constant') return [];
  return Object.values(part).flatMap((value: unknown) => {
    if (typeof value !== 'object' || value === null) return [];
    return isNode(value) ? [value] : childrenOf(value);
  });
}

function* nodesIn(part: object): Generator<Node> {
  if (isNode(part)) yield part;
  for (const child of childrenOf(part)) yield* nodesIn(child);
}

/** Each part is looked through once, for all hosts. */
function remembered<T>(find: (part: object) => T): (part: object) => T {
  const known = new WeakMap<object, { readonly found: T }>();
  return (part) => {
    const result = known.get(part) ?? { found: find(part) };
    known.set(part, result);
    return result.found;
  };
}

function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

export function isChance(node: Node): boolean {
  if (node.type === 'name') return node.name === 'now';
  if (node.type !== 'filter') return false;
  const { positional, named } = node.args;
  const name = shortName(node.name);
  if (name === 'strftime') return positional.length === 0;
  return (name === 'random' || name === 'shuffle') && !named.some(([key]) => key === 'seed');
}

/** Whether it reads the time or throws dice, which come out otherwise on the host. */
export const hasChance = remembered((part) => [...nodesIn(part)].some(isChance));

function rootOf(node: Expression): string[] {
  if (node.type === 'attribute' || node.type === 'item') return rootOf(node.of);
  return node.type === 'name' ? [node.name] : [];
}

/** The names whose values it changes in place. */
export const changedNames = remembered((part) => {
  const names = [...nodesIn(part)].flatMap((node): string[] => {
    if (node.type === 'call' && node.callee.type === 'attribute' && MUTATORS.has(node.callee.name))
      return rootOf(node.callee);
    const target = (node.type === 'set' || node.type === 'capture') && node.target;
    return typeof target === 'object' && 'namespace' in target ? [target.namespace] : [];
  });
  return new Set(names);
});

/** The first filter or test that looks at the machine on which it runs. */
export const localLook = remembered((part): { readonly name: string; readonly line: number } | undefined => {
  for (const node of nodesIn(part)) {
    if (node.type !== 'filter' && node.type !== 'test') continue;
    const { line, args } = node;
    const own = shortName(node.name);
    if (node.type === 'test' ? LOCAL_TESTS.test(own) : LOCAL_FILTERS.has(own)) return { name: own, line };
    if (own === 'relpath' && args.positional.length + args.named.length === 0) return { name: own, line };
    const applied = args.positional[own.endsWith('attr') ? 1 : 0];
    const name = applied?.type === 'constant' ? shortName(String(applied.value)) : '';
    if (own === 'map' ? LOCAL_FILTERS.has(name) : /^(?:select|reject)/.test(own) && LOCAL_TESTS.test(name))
      return { name, line };
  }
  return undefined;
});
