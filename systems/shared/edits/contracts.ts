import type { ActionDefinition, Contract, Schema, SystemDefinition } from '../../../core/definition.ts';
import { FOLDER } from '../../file/actions.ts';
import { parentOf } from '../../file/path.ts';
import { hint } from '../../file/state.ts';
import { optional, TEXT } from '../contracts.ts';
import { bodiesOf } from './bodies.ts';
import { IN_FILE } from './goals.ts';
import type { Kind } from './kind.ts';
import { observerOf } from './observe.ts';

type Properties = { readonly [name: string]: Schema };

export const MEMORY = { memory: hint({ type: 'object' }, 'How and where it stood in its file.') };

const PART_OF_FILE = { system: 'file', key: 'path', fields: ['content'] } as const;

/** Without a `path`, only the host knows where the text is, so it counts as a part of its user. */
export const PART_OF_FILE_OR_USER = { ...PART_OF_FILE, otherwise: { system: 'user', key: 'user' } } as const;

/** What every system says of itself whose resources are parts of texts. */
export function partOfText(
  kind: Kind,
  properties: Properties,
  whole: SystemDefinition['part_of'] = PART_OF_FILE,
): Pick<SystemDefinition, 'enumerable' | 'part_of' | 'state' | 'observe'> {
  return { enumerable: false, part_of: whole, state: { properties }, observe: observerOf(kind) };
}

/** As a precondition, a folder that Ordain made stays for as long as any part of the file does. */
export const FOLDER_IS_THERE = {
  let: { folder: ({ path }) => (typeof path === 'string' ? parentOf(path) : null) },
  pre: { file: { $folder: FOLDER } },
} satisfies ActionDefinition;

/** A file that the goal does not offer to `create` must be there too. */
export const FILE_IS_THERE = {
  let: { ...FOLDER_IS_THERE.let, whole: ({ path, create }) => (create ? null : (path ?? null)) },
  pre: { file: { $whole: { type: { $in: ['file', 'link'] } }, ...FOLDER_IS_THERE.pre.file } },
} satisfies ActionDefinition;

/** The action that gives a part whichever of `sets` its goal names. It gets all the inputs among `properties`. */
export function setting(kind: Kind, properties: Properties, sets = kind.fields): ActionDefinition {
  const isRequired = sets.length === 1 && !kind.bare;
  const fields = sets.map((name) => [name, isRequired ? typeOf(properties[name]) : optional(typeOf(properties[name]))]);
  return {
    params: { ...parametersOf(properties), ...Object.fromEntries(fields) },
    post: about(kind, { exists: true, ...Object.fromEntries(sets.map((name) => [name, `$${name}`])) }),
    ...bodiesOf(kind, false),
  };
}

export function removing(kind: Kind, properties: Properties): ActionDefinition {
  return {
    params: parametersOf(properties),
    pre: about(kind, { exists: true }),
    post: about(kind, { exists: false }),
    ...bodiesOf(kind, true),
  };
}

function about({ system }: Kind, fields: Contract[string][string]): Contract {
  return { [system]: { $name: fields } };
}

function parametersOf(properties: Properties): Properties {
  const inputs = Object.entries(properties).filter(([, schema]) => schema['x-input']);
  const parameters = Object.fromEntries(inputs.map(([name, schema]) => [name, optional(typeOf(schema))]));
  // Other systems have a usual file.
  return { name: TEXT, ...parameters, ...(properties.path === IN_FILE.path && { path: TEXT }) };
}

function typeOf(schema: Schema | undefined): Schema {
  return schema?.type === undefined ? {} : { type: schema.type };
}
