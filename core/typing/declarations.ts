import { elementsOf } from '../conditions.ts';
import type { Schema } from '../definition.ts';
import { isList, isObject, type Json, type JsonObject } from '../json.ts';
import type { Action, Field, System } from '../system.ts';

/** One key of a map. */
interface Member {
  readonly name: string;
  readonly schema: Schema;
  readonly optional: boolean;
}

interface Declarable {
  readonly systems: readonly System[];
  readonly actions: readonly Action[];
  readonly roles: readonly { readonly name: string; readonly params: readonly Member[] }[];
}

const DIGEST = { type: 'string' };
const SCALARS: Readonly<Record<string, string>> = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  null: 'null',
};

/** TypeScript that exports a type for each, and enters it in the global `Ordain`. `Json` comes from `module`. */
export function declarationsOf({ systems, actions, roles }: Declarable, module: string): string {
  const exported = new Map<string, string>();
  const entry = (key: string, suffix: string, members: readonly Member[]): string => {
    let name = identifierFor(key, suffix);
    while (exported.has(name)) name += '_';
    exported.set(name, `export type ${name} = ${mapType(members, '')};\n`);
    return `${keyText(key)}: ${name};`;
  };
  const tables = {
    States: systems.map(({ name, fields }) => entry(name, 'State', [...fields.values()].flatMap(stateMember))),
    Goals: systems.map(({ name, fields }) => entry(name, 'Goal', [...fields.values()].flatMap(goalMember))),
    Actions: actions.map(({ id, params }) => entry(id, 'Args', [...params.values()])),
    Roles: roles.map(({ name, params }) => entry(name, 'Params', params)),
  };
  const interfaces = Object.entries(tables)
    .filter(([, entries]) => entries.length > 0)
    .flatMap(([name, entries]) => [`    interface ${name} {`, ...entries.map((line) => `      ${line}`), '    }']);
  const types = [...exported.values()];
  return [
    types.some((type) => /\bJson\b/.test(type)) ? `import type { Json } from '${module}';\n` : 'export {};\n',
    ...types,
    ['declare global {', '  namespace Ordain {', ...interfaces, '  }', '}\n'].join('\n'),
  ].join('\n');
}

function stateMember({ name, schema, input, watch }: Field): Member[] {
  if (input && !watch) return [];
  // In contracts, a watch is the digest of what it watches.
  return [{ name, schema: watch ? { ...schema, ...DIGEST } : schema, optional: true }];
}

function goalMember({ name, schema, readOnly }: Field): Member[] {
  return readOnly ? [] : [{ name, schema, optional: true }];
}

function identifierFor(key: string, suffix: string): string {
  const words = key.split(/[^\p{L}\p{Nd}]+/u).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return `${words.join('')}${suffix}`.replace(/^\p{Nd}/u, '_$&');
}

function keyText(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key);
}

function mapType(members: readonly Member[], indent: string, root?: Scope): string {
  if (members.length === 0) return 'Record<never, never>';
  const inner = `${indent}  `;
  const lines = members.flatMap(({ name, schema, optional }) => {
    const { description } = schema;
    const type = typeOf(schema, inner, root ?? { root: schema, followed: [] });
    return [
      ...(typeof description === 'string'
        ? [`/** ${description.trim().replace(/\s+/g, ' ').replaceAll('*/', '*\\/')} */`]
        : []),
      `readonly ${keyText(name)}${optional ? '?' : ''}: ${type};`,
    ];
  });
  return `{\n${lines.map((line) => `${inner}${line}\n`).join('')}${indent}}`;
}

/** The schema to which `$ref`s refer, and those that lead here. */
interface Scope {
  readonly root: Schema;
  readonly followed: readonly string[];
}

function typeOf(schema: Json | undefined, indent: string, scope: Scope): string {
  if (!isObject(schema)) return schema === false ? 'never' : 'Json';
  const { $ref, type, anyOf = schema.oneOf } = schema;
  const literals = 'const' in schema ? [schema.const] : schema.enum;
  if (isList(literals)) return union(literals.map((literal) => JSON.stringify(literal)));
  if (type !== undefined) return union(elementsOf(type).map((each) => namedType(String(each), schema, indent, scope)));
  if (isList(anyOf)) return union(anyOf.map((option) => typeOf(option, indent, scope)));
  if (typeof $ref !== 'string' || scope.followed.includes($ref)) return 'Json';
  const target = $ref
    .split('/')
    .slice(1)
    .reduce<Json | undefined>((part, key) => (isObject(part) ? part[key] : undefined), scope.root);
  return typeOf(target, indent, { ...scope, followed: [...scope.followed, $ref] });
}

function namedType(type: string, schema: JsonObject, indent: string, scope: Scope): string {
  const { items, prefixItems, properties, required, additionalProperties } = schema;
  if (type === 'array') {
    const item = prefixItems ? 'Json' : typeOf(items, indent, scope);
    return `readonly ${/^\w+$/.test(item) ? item : `(${item})`}[]`;
  }
  if (type !== 'object') return SCALARS[type] ?? 'Json';
  if (!isObject(properties)) return `{ readonly [key: string]: ${typeOf(additionalProperties, indent, scope)} }`;
  const members = Object.entries(properties).map(([name, each]) => ({
    name,
    schema: isObject(each) ? each : {},
    optional: !elementsOf(required).includes(name),
  }));
  const others = additionalProperties ? ' & { readonly [key: string]: Json | undefined }' : '';
  return `${mapType(members, indent, scope)}${others}`;
}

function union(types: readonly string[]): string {
  return [...new Set(types)].join(' | ');
}
