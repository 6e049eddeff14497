import { join, resolve } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import { conforms } from '../core/schema/index.ts';
import roleSchema from '../schemas/role.schema.json' with { type: 'json' };
import systemSchema from '../schemas/system.schema.json' with { type: 'json' };
import { findProject } from './config.ts';
import { modelineFor } from './editor/places.ts';
import { createFile } from './files.ts';
import { roleFileIn, shownPath, statOf } from './paths.ts';

export interface Scaffold {
  readonly kind: 'system' | 'role';
  readonly name: string;
  /** TypeScript in place of YAML. */
  readonly typescript?: boolean | undefined;
  readonly cwd?: string | undefined;
}

export interface Scaffolded {
  readonly written: readonly string[];
  /** Lines that say what to do next. */
  readonly advice: readonly string[];
}

const NAMES = { system: systemSchema.properties.system, role: roleSchema.properties.name };

/** Writes a system or a role that works as it is, in the project or else in `cwd`. It overwrites nothing. */
export function scaffold({ kind, name, typescript, cwd = '.' }: Scaffold, builtIn: readonly string[]): Scaffolded {
  const refuse = (message: string, hint: string): never => {
    throw new InputError(message, hint);
  };
  if (!conforms(NAMES[kind], name)) refuse(`"${name}" cannot name a ${kind}.`, NAMES[kind].description);
  if (kind === 'system' && builtIn.includes(name)) {
    refuse(`There is a built-in system "${name}".`, `To add to it, write a system with "extends: ${name}".`);
  }
  const project = findProject(resolve(cwd));
  const root = project?.root ?? resolve(cwd);
  const stem = kind === 'system' ? join(root, 'systems', name) : join(root, 'roles', name, 'role');
  const path = `${stem}.${typescript ? 'ts' : 'yaml'}`;
  const taken =
    kind === 'role'
      ? roleFileIn(join(root, 'roles', name))
      : ['yaml', 'yml', 'ts'].map((end) => `${stem}.${end}`).find(statOf);
  const head = typescript ? '' : modelineFor(kind, path, root);
  const text = head + TEXTS[kind][typescript ? 'typescript' : 'yaml'](name, scalar(name));
  if (taken || !createFile(path, text)) refuse(`${shownPath(taken ?? path)} exists already.`, 'Choose another name.');
  const file = shownPath(path);
  const advice =
    kind === 'system'
      ? [
          'It keeps a word in a file. Put in your own fields, observer and actions, and test their contracts:',
          `  ordain verify ${file}`,
          "A role's state can then hold:",
          `  ${scalar(name)}: {/tmp/ordain-${name}: {value: hello}}`,
          ...(head ? ['"ordain schemas" tells your editor of its fields.'] : []),
        ]
      : [
          'See what it would do:',
          `  ordain plan ${file}`,
          ...(project ? ['Assign it in group_vars or host_vars:', `  ordain_roles: {${scalar(name)}: {}}`] : []),
        ];
  return { written: [file], advice };
}

function scalar(name: string): string {
  return /^(?!(true|false|null|yes|no|on|off)$)[a-z][\w-]*$/.test(name) ? name : `'${name}'`;
}

const OBSERVE = `for path do
  if [ -f "$path" ]; then read -r value <"$path"; printf '"%s": {"value": "%s"}\\n' "$path" "$value"; fi
done | paste -sd, - | { read -r all || :; printf '{%s}' "$all"; }`;

const yamlSystem = (name: string, key: string): string => `system: ${key}
description: A word that is kept in a file, by the file's path.

# JSON Schema of one resource. Every resource also has "exists".
state:
  properties:
    value: {type: string, pattern: '^\\w+$'}

# Gets the keys as "$@", and prints {key: state} as JSON. A key that is left out is absent.
observe: |
${OBSERVE.replace(/^/gm, '  ')}
enumerable: false # It cannot list every key.

# The planner picks and orders the actions by "pre" and "post", and infers each undo from them.
actions:
  set:
    params: {path: {type: string}, value: {type: string}}
    post: {${key}: {$path: {value: $value}}}
    run: printf '%s\\n' "$value" >"$path"
  remove:
    params: {path: {type: string}}
    pre: {${key}: {$path: {exists: true}}}
    post: {${key}: {$path: {exists: false}}}
    run: rm -f -- "$path"

# What "ordain verify" tries, and then takes back.
examples:
  - key: /tmp/ordain-example-${name}
    states: [{value: one}, {value: two}, absent]
`;

const typescriptSystem = (name: string): string => `import { defineSystem } from 'ordain';

export default defineSystem({
  system: '${name}',
  description: "A word that is kept in a file, by the file's path.",
  // JSON Schema of one resource, from which the types below are inferred. Every resource also has "exists".
  state: { properties: { value: { type: 'string', pattern: '^\\\\w+$' } } },
  enumerable: false,
  observe: {
    // One script for all keys, which it gets as "$@". A key that is left out is absent.
    script: () => \`for path do
      if [ -f "$path" ]; then read -r value <"$path"; printf '%s\\\\0%s\\\\0' "$path" "$value"; fi
    done\`,
    *parse(output) {
      for (const [, path = '', value] of output.toString().matchAll(/(.*?)\\0(.*?)\\0/gs)) yield [path, { value }];
    },
  },
  // The planner picks and orders the actions by "pre" and "post", and infers each undo from them.
  actions: {
    set: {
      params: { path: { type: 'string' }, value: { type: 'string' } },
      post: { ${scriptKey(name)}: { $path: { value: '$value' } } },
      run: \`printf '%s\\\\n' "$value" >"$path"\`,
    },
    remove: {
      params: { path: { type: 'string' } },
      pre: { ${scriptKey(name)}: { $path: { exists: true } } },
      post: { ${scriptKey(name)}: { $path: { exists: false } } },
      run: 'rm -f -- "$path"',
    },
  },
  // What "ordain verify" tries, and then takes back.
  examples: [{ key: '/tmp/ordain-example-${name}', states: [{ value: 'one' }, { value: 'two' }, 'absent'] }],
});
`;

const yamlRole = (name: string, key: string): string => `name: ${key}

# JSON Schema each, set by the assignment. One without a default is required.
params:
  path: {type: string, default: /tmp/ordain-${name}.txt}

# System, key, fields. The order means nothing. "ordain systems" lists the systems.
state:
  file:
    "{{ path }}":
      content: "${name} on {{ inventory_hostname }}\\n"
      mode: "0644"

# Run after the last step; if one fails, the host is rolled back.
checks:
  the file is there: {run: test -s "$path"}
`;

const typescriptRole = (name: string): string => `import { defineRole } from 'ordain';

export default defineRole({
  name: '${name}',
  // JSON Schema each, set by the assignment. One without a default is required.
  params: { path: { type: 'string', default: '/tmp/ordain-${name}.txt' } },
  // System, key, fields. The order means nothing. "ordain systems" lists the systems.
  state: ({ path }) => ({
    file: { [path]: { content: '${name}\\n', mode: '0644' } },
  }),
  // Run after the last step; if one fails, the host is rolled back.
  checks: { 'the file is there': { run: 'test -s "$path"' } },
});
`;

function scriptKey(name: string): string {
  return name.includes('-') ? `'${name}'` : name;
}

const TEXTS = {
  system: { yaml: yamlSystem, typescript: typescriptSystem },
  role: { yaml: yamlRole, typescript: typescriptRole },
} satisfies Record<Scaffold['kind'], Record<string, (name: string, key: string) => string>>;
