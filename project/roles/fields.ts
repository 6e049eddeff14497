import { posix } from 'node:path';
import type { Problem } from '../../core/diagnostics.ts';
import { InputError } from '../../core/diagnostics.ts';
import { isObject, type Json } from '../../core/json.ts';
import { validate } from '../../core/schema/index.ts';
import type { Field } from '../../core/system.ts';
import { checked, problemOf } from '../checked.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { fromJson, isDict, isValueList, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { conditionOf } from './conditions.ts';
import { type Folder, findRoleFile, homesOf } from './contents.ts';
import { findRoleFolder, folderInputOf, readFolder } from './folders.ts';
import { patternsOf } from './links.ts';
import type { Context, FieldSpec } from './model.ts';
import type { Rendering } from './rendering.ts';
import { scriptOf } from './scripts.ts';

const FILE_NAME = { type: 'string', minLength: 1 };
const TEXT = { type: 'string' };

/** For an input that names a file of the role: where that is kept, and the content field that it fills. */
export function fileInputOf({ schema }: Field): { folder: Folder; fills: string } | undefined {
  const { 'x-template': template, 'x-source': source } = schema;
  if (typeof template === 'string') return { folder: 'templates', fills: template };
  return typeof source === 'string' ? { folder: 'files', fills: source } : undefined;
}

/** The field of the goal that a declared field gives its value to. */
export function filledBy(field: Field): string {
  return fileInputOf(field)?.fills ?? field.name;
}

export function twoContents(first: Field, { field, written }: FieldSpec): Problem {
  const message =
    first === field
      ? `"${field.name}" is given twice, under two of its names.`
      : `"${first.name}" and "${field.name}" both give the ${filledBy(field)}.`;
  return written.problem('invalid_goal', message, 'Keep one of them.', 'key');
}

/** A field's value on one host; undefined for `omit`. */
export function renderField(spec: FieldSpec, directory: string, rendering: Rendering): Json | undefined {
  const { field } = spec;
  const before = rendering.secretCount;
  const written = field.script ? scriptOf(spec.written, rendering) : rendering.render(spec.written);
  if (!written) return undefined;
  const value = finalValueOf(field, written, rendering.context, rendering.secretCount > before);
  const folder = fileInputOf(field)?.folder;
  const name = String(value);
  const homes = homesOf(directory, rendering.context);
  if (folder) return fileDigest(findRoleFile(name, folder, homes, written), name, folder, written, rendering);
  const tree = folderInputOf(field);
  if (!tree) return value;
  return readFolder(findRoleFolder(name, tree, homes, written), tree, written, (path, inner, as) =>
    fileDigest(path, posix.join(name, inner), as, written, rendering),
  );
}

/** Checks a value that needs no more rendering. A content gives its digest. */
export function finalValueOf(field: Field, written: Written, context: Context, secret = false): Json {
  if (field.secret) context.secrets.add(toJson(written.value));
  if (secret && field.schema['x-exposed'])
    throw written.error('secret_in_argument', `"${field.name}" is secret here, and would be in a program's arguments.`);
  if (fileInputOf(field) || folderInputOf(field)) return checked(written, FILE_NAME, field.name);
  if (field.content) return context.store.add(contentOf(field, written), secret || field.secret);
  const value = conditionOf(field, withoutSynonyms(field, written));
  if (field.watch) patternsOf(written, field.name, context.systems);
  return value;
}

/** Also in the elements of a list, and in the operands of `$in` and its like. */
function withoutSynonyms({ schema }: Field, written: Written): Written {
  const synonyms = schema['x-synonyms'];
  if (!isObject(synonyms)) return written;
  const respell = (value: Value): Value => {
    if (isValueList(value)) return value.map(respell);
    if (isDict(value)) return new Map([...value].map(([key, part]) => [key, respell(part)]));
    const spelling = String(toJson(value));
    return Object.hasOwn(synonyms, spelling) ? fromJson(synonyms[spelling] ?? null) : value;
  };
  return written.holding(respell(written.value));
}

/** Unlike any other value, a content may hold NUL. */
function contentOf(field: Field, written: Written): string {
  const text = toJson(written.value);
  const issues = validate(typeof text === 'string' ? field.schema : TEXT, text, field.name);
  if (issues.length === 0) return String(text);
  const isData = typeof text === 'object' && text !== null;
  const isComputed = typeof text === 'number' && isTemplate(written.rawText() ?? '');
  const hint = isData
    ? 'To write data, add "| to_nice_json" or "| to_yaml".'
    : isComputed
      ? 'Add "| string".'
      : undefined;
  throw new InputError(issues.map((issue) => problemOf({ ...issue, hint: hint ?? issue.hint }, written)));
}

function fileDigest(path: string, name: string, folder: Folder, written: Written, rendering: Rendering): string {
  const { store } = rendering.context;
  if (folder === 'files') return store.addFile(path, written);
  const { value = '', secret } = rendering.note(() => rendering.scope.renderFile(path, written.source(), name));
  return store.add(String(toJson(value)), secret);
}
