import { Unobserved } from '../../core/state.ts';
import { TemplateError } from '../jinja/errors.ts';
import { nested } from '../jinja/meter.ts';
import { isMapping, type Py, Undefined } from '../jinja/python/types.ts';
import { ANY_TEXT, joined, REFUSAL, type Shape, Undecided } from './undecided.ts';

export type Outcome = Py | Undecided;

/** What fails whatever the host is like. The host fails there too, if it gets that far. */
export const FAILED = new Undecided([], []);

export const HOST_STATE = "the host's state";

export function attempt<T>(work: () => T): T | Undecided {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unobserved) return error instanceof Undecided ? error : new Undecided([HOST_STATE]);
    if (error instanceof TemplateError && error.kind !== REFUSAL && error.kind !== 'template_limit') return FAILED;
    throw error;
  }
}

/** The items of a list, or the values of a mapping, each read by itself. */
export function partsOf(value: Py): Outcome[] {
  if (Array.isArray(value)) return [...value.keys()].map((index) => attempt(() => value[index] ?? null));
  if (!isMapping(value)) return [];
  const keys = attempt(() => [...value.keys()]);
  return keys instanceof Undecided ? [keys] : keys.map((key) => attempt(() => value.get(key) ?? null));
}

/** Reads all of a value, as the host may. Gives what is undecided in it. */
export function readAll(value: Outcome): Undecided[] {
  if (value instanceof Undecided) return [value];
  return partsOf(value).flatMap((part) => nested(() => readAll(part)));
}

export function shapesOf(value: Outcome): readonly Shape[] {
  if (value instanceof Undecided) return value.shapes;
  if (value instanceof Undefined) return [];
  return typeof value === 'string' || typeof value === 'number' ? [[String(value)]] : ANY_TEXT;
}

/** A value that is one of these, all of which the host may read. */
export function oneOf(options: readonly Outcome[], deciders: readonly Outcome[]): Undecided {
  return Undecided.of([...deciders, ...options.flatMap(readAll)], options.flatMap(shapesOf));
}

export function concatenated(parts: readonly Outcome[]): Undecided {
  const shapes = parts.map((part) => (shapesOf(part).length > 0 ? shapesOf(part) : ANY_TEXT));
  return Undecided.of(parts.flatMap(readAll), joined(shapes));
}

/** The names in a name, in a list of names, or in the `files` and `paths` that `first_found` takes. */
export function fileNamesIn(value: Outcome): Outcome[] {
  if (Array.isArray(value)) return partsOf(value).flatMap(fileNamesIn);
  if (value instanceof Undecided || !isMapping(value)) return [value];
  const [files = [], paths = []] = ['files', 'paths'].map((key) => fileNamesIn(attempt(() => value.get(key) ?? [])));
  return inFolders(files, paths);
}

export function inFolders(files: Outcome[], paths: readonly Outcome[]): Outcome[] {
  return paths.length === 0 ? files : paths.flatMap((path) => files.map((file) => concatenated([path, '/', file])));
}
