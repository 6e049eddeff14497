const BY_TYPE = { arrays: 'array', objects: 'object', booleans: 'boolean', numbers: 'number', strings: 'string' };

/** The built-in functions that are written in jq, by name and arity. Each is parsed when it is first called. */
export const PRELUDE: ReadonlyMap<string, string> = new Map(
  [
    'not: if . then false else true end',
    'select(test): if test then . else empty end',
    'map(f): [.[] | f]',
    'values: select(type != "null")',
    'nulls: select(type == "null")',
    ...Object.entries(BY_TYPE).map(([name, type]) => `${name}: select(type == "${type}")`),
    'error(message): message | error',
    'env: {}',
    'isempty(f): first((f | false), true)',
    'any(f; test): first((f | if test then true else empty end), false)',
    'all(f; test): first((f | if test then empty else false end), true)',
    'any(test): any(.[]; test)',
    'all(test): all(.[]; test)',
    'any: any(.[]; .)',
    'all: all(.[]; .)',
    'IN(options): any(options == .; .)',
    'IN(f; options): any(f == options; .)',
    'in(container): . as $key | container | has($key)',
    'inside(whole): . as $part | whole | contains($part)',
    'first: .[0]',
    'last: .[-1]',
    'range($to): range(0; $to)',
    'with_entries(f): to_entries | map(f) | from_entries',
    ...['sort', 'group', 'unique', 'min', 'max'].map((name) => `${name}_by(f): _${name}_by(map([f]))`),
    'getpath($path): if $path | type == "array" then reduce $path[] as $key (.; .[$key]) ' +
      'else error("Path must be specified as an array") end',
  ].map((text) => {
    const [, name, params] = /^(\w+)(?:\((.*?)\))?:/.exec(text) ?? [];
    return [`${name}/${params?.split(';').length ?? 0}`, `${text};`];
  }),
);
