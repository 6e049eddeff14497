import { filterEntries } from '../../core/collections.ts';
import { GoalError } from '../../core/definition.ts';
import { isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import { validate } from '../../core/schema/index.ts';
import { quote } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import type { Argument, Manifest, Operation } from './manifest.ts';
import type { Property } from './properties.ts';

/** A DSC resource: how goals become its instances, and how its programs are called. */
export class DscResource {
  /** What a role can set, and the resource reads back. */
  readonly settable: readonly Property[];
  readonly inputs: readonly Property[];
  readonly observed: readonly Property[];
  /** The property that is the goal's key. */
  readonly lone: Property | undefined;

  constructor(
    readonly manifest: Manifest,
    readonly properties: readonly Property[],
    /** The properties that tell one instance from another. A lone one is the goal's key; several are inputs. */
    readonly identity: readonly Property[],
    readonly directory: string | undefined,
    /** Nobody has named `identity`: it is the required properties. */
    readonly isGuessed: boolean,
  ) {
    this.lone = identity.length === 1 ? identity[0] : undefined;
    const others = properties.filter((property) => !identity.includes(property));
    this.observed = others.filter(({ writeOnly }) => !writeOnly);
    this.settable = this.observed.filter(({ readOnly }) => !readOnly);
    this.inputs = [...others.filter(({ writeOnly }) => writeOnly), ...(identity.length > 1 ? identity : [])];
  }

  /** What every call about one instance is told. `dsc_required` has the other properties without which none is valid. */
  instance(key: string, inputs: Fields): JsonObject {
    const { lone } = this;
    return {
      ...(isObject(inputs.dsc_required) && inputs.dsc_required),
      ...valuesOf(this.inputs, inputs),
      ...(lone && { [lone.name]: keyAsValue(key, lone) }),
    };
  }

  /** Shell that calls an operation with `input`. */
  call(operation: Operation, input: JsonObject): string {
    const json = JSON.stringify(input);
    const words = [operation.executable, ...(operation.args ?? []).flatMap((each) => this.wordsOf(each, json))];
    const variables = Object.entries(operation.input === 'env' ? variablesOf(input) : {});
    return [
      `(cd -- ${quote(this.directory ?? '/')} &&`,
      // A step's parameters are variables too, and an undo must not pass them on.
      `unset -v dsc_required ${this.properties.map(({ field }) => field).join(' ')} &&`,
      ...variables.map(([name, value]) => `export ${name}=${quote(value)} &&`),
      operation.input === 'stdin' ? `printf '%s\\n' ${quote(json)} |` : '',
      `invoke ${words.map(quote).join(' ')})`,
    ].join(' ');
  }

  /** The manifest's word for an exit code. */
  failure(verb: string, status: string): string {
    const meaning = this.manifest.exitCodes?.[status];
    return `${verb} of ${this.manifest.type} exited with ${status}${meaning ? ` (${meaning})` : ''}`;
  }

  /** The program as the `tool` system names it: either place in which it may be. */
  toolFor({ executable }: Operation): string {
    if (executable.startsWith('/')) return executable;
    const beside = `${this.directory ?? ''}/${executable.replace(/^\.\//, '')}`;
    if (executable.includes('/')) return beside;
    return this.directory ? `${executable}|${beside}` : executable;
  }

  private wordsOf(argument: Argument, json: string): string[] {
    if (typeof argument === 'string') return [argument];
    const { type, version } = this.manifest;
    return Object.entries({ jsonInputArg: json, resourceTypeArg: type, resourceVersionArg: version }).flatMap(
      ([kind, value]) => (kind in argument ? [String(argument[kind])].filter(Boolean).concat(value) : []),
    );
  }
}

/** The plain values that `fields` has for these properties, under the resource's names. */
export function valuesOf(properties: readonly Property[], fields: Fields): JsonObject {
  const values = Object.fromEntries(properties.map(({ name, field }) => [name, fields[field] ?? null]));
  const isCondition = (value: Json): boolean => isObject(value) && Object.keys(value).some((key) => key[0] === '$');
  return filterEntries(values, (_, value) => value !== null && !isCondition(value));
}

function keyAsValue(key: string, { schema }: Property): Json {
  const types = [schema.type ?? 'string'].flat();
  const isScalar = !types.includes('string') && /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false)$/.test(key);
  return isScalar ? JSON.parse(key) : key;
}

export function checkKey(key: string, property: Property): void {
  const [issue] = validate(property.schema, keyAsValue(key, property), property.name);
  if (issue)
    throw new GoalError(`The key is the resource's "${property.name}". ${issue.message}`, { hint: issue.hint });
}

/** As DSC passes an instance in the environment. */
export function variablesOf(input: JsonObject): Record<string, string> {
  const isPlain = (value: Json): boolean => typeof value === 'string' || typeof value === 'number';
  const entries = Object.entries(input).flatMap(([name, value]): [string, string][] => {
    if (value === null) return [];
    if (/^[A-Za-z_]\w*$/.test(name) && (isList(value) ? value.every(isPlain) : !isObject(value)))
      return [[name, isList(value) ? value.join(',') : String(value)]];
    throw new GoalError(`This resource takes its input in variables, and none can hold "${name}".`, {
      hint: 'A variable holds text, a number, true or false, or a list of texts and numbers.',
    });
  });
  return Object.fromEntries(entries);
}
