import { entry } from '../../core/collections.ts';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { canonical } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { type Loader, ModuleFile } from '../modules.ts';
import { Float, type Scalar, type Value } from '../values.ts';
import { Written } from '../written.ts';
import { unread } from './links.ts';
import type { Context, Role } from './model.ts';
import { parseRole } from './parse.ts';
import { sealed } from './rendering.ts';

type Locate = (path: readonly Scalar[]) => Source;

const DEEPEST = 100;

/** A role that a TypeScript file exports. */
export function importRole(path: string, folderName: string | undefined, context: Context, loader: Loader): Role {
  const file = new ModuleFile(path);
  const locate: Locate = (keys) => file.locate('defineRole(', keys);
  const definition = exportOf(file, loader);
  const { state } = definition;
  if (typeof state !== 'function') return parseRole(writtenFrom(definition, locate), path, folderName, context);

  const role = parseRole(writtenFrom({ ...definition, state: undefined }, locate), path, folderName, context);
  const stateFor = (params: Fields): unknown => {
    try {
      return state(structuredClone(params));
    } catch (error) {
      throw file.failure('invalid_role', 'failed in its "state"', error);
    }
  };
  const specialise = (params: Fields): Role => {
    // An argument is faulty, or waits for the host.
    if ([...role.params.keys()].some((name) => !(name in params))) return { ...role, problems: [], unread: [unread()] };
    try {
      const written = writtenFrom({ state: stateFor(params) ?? false }, locate);
      const made = parseRole(written.holding(sealed(written.value, false)), path, role.name, context);
      return { ...role, goals: made.goals, problems: made.problems, unread: made.unread };
    } catch (error) {
      if (error instanceof InputError) return { ...role, problems: error.problems, unread: [unread()] };
      throw error;
    }
  };
  const made = new Map<string, Role>();
  return { ...role, withParams: (params) => entry(made, canonical(params), () => specialise(params)) };
}

function exportOf(file: ModuleFile, loader: Loader): { readonly state?: unknown } {
  let exported: { readonly default?: unknown };
  try {
    exported = loader(file.path)(file.path);
  } catch (error) {
    throw file.failure('invalid_role', 'cannot be loaded', error);
  }
  if (typeof exported.default === 'object' && exported.default !== null) return exported.default;
  throw new InputError({
    kind: 'invalid_role',
    message: 'This file exports no role.',
    sources: [file.locate('defineRole(', [])],
    hint: 'Write "export default defineRole({...})".',
  });
}

/** Data from code, as if a YAML file held it. */
export function writtenFrom(data: unknown, locate: Locate): Written {
  const convert = (value: unknown, path: readonly Scalar[]): Value => {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number' && Number.isFinite(value)) return Number.isInteger(value) ? value : new Float(value);
    if (path.length < DEEPEST && Array.isArray(value)) return value.map((item, at) => convert(item, [...path, at]));
    if (path.length < DEEPEST && isPlainObject(value)) {
      const entries = Object.entries(value).filter(([, item]) => item !== undefined);
      return new Map(entries.map(([key, item]) => [key, convert(item, [...path, key])]));
    }
    const message = `${path.slice(0, 5).join('.')} is ${path.length < DEEPEST ? kindOf(value) : 'nested without end'}.`;
    const hint = 'A role holds only what JSON can. Only "state" may be a function, and not an async one.';
    throw new InputError({ kind: 'invalid_role', message, sources: [locate(path)], hint });
  };
  return Written.in({ value: convert(data, []), sourceOf: locate, rawText: () => undefined });
}

function isPlainObject(value: unknown): value is object {
  return typeof value === 'object' && [null, Object.prototype].includes(Object.getPrototypeOf(value));
}

function kindOf(value: unknown): string {
  if (typeof value === 'object' || typeof value === 'function') return `a ${value?.constructor.name}`;
  return typeof value === 'bigint' ? 'a BigInt' : String(value);
}
