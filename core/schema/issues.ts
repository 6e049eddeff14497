import type { ErrorObject } from 'ajv';
import { didYouMean } from '../diagnostics.ts';
import { isList, isObject, type Json } from '../json.ts';

export type Path = readonly (string | number)[];

export interface SchemaIssue {
  /** Leads to the offending value; for an unknown or ill-formed key, to that key. */
  readonly path: Path;
  /** The JSON Schema keyword that failed. */
  readonly keyword: string;
  /** A whole sentence. */
  readonly message: string;
  readonly hint?: string;
  /** The key that the schema does not know, which is also the end of `path`. */
  readonly unknownKey?: string;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  null: 'null',
};

const COMPARISONS: Readonly<Record<string, string>> = {
  minimum: 'at least',
  maximum: 'at most',
  exclusiveMinimum: 'more than',
  exclusiveMaximum: 'less than',
  multipleOf: 'a multiple of',
};

const UNITS: Readonly<Record<string, string>> = { Length: 'character', Items: 'item', Properties: 'key' };
const MOST_KEYS_LISTED = 24;
const LONGEST_VALUE_SHOWN = 60;

/** Turns ajv's errors into one issue for each fault. `name` is what to call `root` itself. */
export function issuesOf(errors: readonly ErrorObject[], root: unknown, name: string | undefined): SchemaIssue[] {
  const issues = faultsOf(errors).map((fault) => describe(fault, root, name));
  return [...new Map(issues.map((issue) => [`${issue.path.join('/')} ${issue.message}`, issue])).values()];
}

/** One error, or several that each name a kind of value that would have done. */
type Fault = readonly [ErrorObject, ...ErrorObject[]];

/** Ajv lists the errors of each branch of a union just before the union's own. */
function faultsOf(errors: readonly ErrorObject[]): Fault[] {
  const faults: Fault[] = [];
  for (const error of errors) {
    if (error.keyword === 'if' || error.keyword === 'propertyNames' || echoes(error, faults.at(-1))) continue;
    if (error.keyword !== 'anyOf' && error.keyword !== 'oneOf') {
      faults.push([error]);
      continue;
    }
    const start = faults.findLastIndex(([other]) => !`${other.instancePath}/`.startsWith(`${error.instancePath}/`));
    for (const fault of nearestBranches(error, faults.splice(start + 1))) faults.push(fault);
  }
  return faults;
}

/** A value of the wrong type is not among the options either, and that need not be said. */
function echoes({ keyword, instancePath, parentSchema }: ErrorObject, previous: Fault | undefined): boolean {
  const [earlier] = previous ?? [];
  const isSameValue = earlier?.instancePath === instancePath && earlier.parentSchema === parentSchema;
  return isSameValue && earlier.keyword === 'type' && (keyword === 'enum' || keyword === 'const');
}

/** A branch that takes this kind of value is the one that was meant. With none, all kinds are named at once. */
function nearestBranches(union: ErrorObject, branches: Fault[]): Fault[] {
  if (union.params.passingSchemas) return [[union]];
  const isWrongKind = ([error]: Fault): boolean =>
    error.instancePath === union.instancePath && ['type', 'enum', 'const'].includes(error.keyword);
  const near = branches.filter((fault) => !isWrongKind(fault));
  const [first = union, ...rest] = branches.flat();
  return near.length > 0 ? near : [[first, ...rest]];
}

function describe(fault: Fault, root: unknown, name: string | undefined): SchemaIssue {
  const [error] = fault;
  const { keyword, params, parentSchema, propertyName } = error;
  const path = pathOf(error.instancePath, root);
  const label = labelOf(path, name);
  if (keyword === 'additionalProperties') {
    const unknownKey = String(params.additionalProperty);
    const message = `Unknown key "${unknownKey}"${label ? ` in ${label}` : ''}.`;
    const hint = suggest(unknownKey, Object.keys(parentSchema?.properties ?? {}), 'keys');
    return { path: [...path, unknownKey], keyword, message, hint, unknownKey };
  }
  const subject = propertyName === undefined ? (label ?? 'The value') : `The name "${propertyName}"`;
  const shown = parentSchema?.['x-secret'] || propertyName !== undefined ? '' : `, not ${describeValue(error.data)}`;
  return {
    path: propertyName === undefined ? path : [...path, propertyName],
    keyword,
    message: `${subject} ${complaint(fault, shown)}.`,
    hint: hintFor(fault),
  };
}

function complaint(fault: Fault, shown: string): string {
  const [{ keyword, params, schema }] = fault;
  const [, bound, unit] = /^(min|max)(Length|Items|Properties)$/.exec(keyword) ?? [];
  if (bound === 'min' && schema === 1) return 'must not be empty';
  if (unit)
    return `must have at ${bound === 'min' ? 'least' : 'most'} ${schema} ${UNITS[unit]}${schema === 1 ? '' : 's'}`;
  if (COMPARISONS[keyword]) return `must be ${COMPARISONS[keyword]} ${schema}${shown}`;
  switch (keyword) {
    case 'type':
    case 'enum':
    case 'const':
      return `must be ${alternatives([...new Set(fault.flatMap(expectedBy))])}${shown}`;
    case 'pattern':
      return `must match /${schema}/${shown}`;
    case 'required':
      return `lacks the key "${params.missingProperty}"`;
    case 'dependentRequired':
      return `has "${params.property}", and so needs "${params.missingProperty}" too`;
    case 'uniqueItems':
      return `holds the same item twice, at places ${Math.min(params.i, params.j) + 1} and ${Math.max(params.i, params.j) + 1}`;
    case 'oneOf':
      return 'fits more than one of its alternatives, and must fit exactly one';
    case 'false schema':
      return 'is not allowed here';
    case 'not':
      return `must not fit ${JSON.stringify(schema)}`;
    default:
      return `does not meet "${keyword}: ${JSON.stringify(schema)}"`;
  }
}

function expectedBy({ keyword, schema }: ErrorObject): string[] {
  if (keyword === 'type') return [schema].flat().map((type) => TYPE_NAMES[String(type)] ?? String(type));
  return (keyword === 'enum' && isList(schema) ? schema : [schema]).map((option) => JSON.stringify(option));
}

function hintFor(fault: Fault): string | undefined {
  const [{ keyword, data, parentSchema }] = fault;
  const schemasOf = (wanted: string): unknown[] =>
    fault.flatMap((error) => (error.keyword === wanted ? error.schema : []));
  const types = schemasOf('type');
  if (types.includes('string') && (typeof data === 'number' || typeof data === 'boolean')) return 'Put it in quotes.';
  if (typeof data === 'string') {
    if (types.includes('boolean') && /^(true|false|yes|no|on|off)$/i.test(data)) {
      return `Write ${/^(true|yes|on)$/i.test(data)}, without quotes.`;
    }
    const isNumber =
      (types.includes('integer') && /^-?\d+$/.test(data)) || (types.includes('number') && /^-?\d+(\.\d+)?$/.test(data));
    if (isNumber) return 'Write it without quotes.';
    const options = [...schemasOf('enum'), ...schemasOf('const')].filter((option) => typeof option === 'string');
    const speltOut = options.find((option) => data !== '' && option.startsWith(data));
    if (options.length > 0) return didYouMean(data, options) ?? (speltOut && `Did you mean "${speltOut}"?`);
    if (types.includes('array')) return 'For a list of one, put it in [brackets].';
  }
  return keyword === 'pattern' || keyword === 'not' ? parentSchema?.description : undefined;
}

/** The nearest of `known`, or else all of them, if they are few. */
export function suggest(word: string, known: Iterable<string>, plural: string): string | undefined {
  const names = [...known];
  const listed = names.length > 0 && names.length <= MOST_KEYS_LISTED;
  return didYouMean(word, names) ?? (listed ? `The ${plural} are: ${names.join(', ')}.` : undefined);
}

function alternatives(options: readonly string[]): string {
  return options.length > 1 ? `${options.slice(0, -1).join(', ')} or ${options.at(-1)}` : options.join();
}

function describeValue(value: unknown): string {
  if (isList(value)) return 'a list';
  if (isObject(value)) return 'a map';
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'number') return `the number ${value}`;
  if (typeof value !== 'string') return String(value);
  // Part of a secret would get past the mask, so a long text is not cut short but left out.
  return value.length > LONGEST_VALUE_SHOWN ? 'this text' : JSON.stringify(value);
}

/** A JSON Pointer does not tell a list's index from a key that looks like one; the value does. */
function pathOf(pointer: string, root: unknown): Path {
  let node = root as Json | undefined;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const part = isList(node) ? Number(key) : key;
      node = isList(node) ? node[Number(key)] : isObject(node) ? node[key] : undefined;
      return part;
    });
}

function labelOf(path: Path, name: string | undefined): string | undefined {
  const last = path.at(-1);
  if (last === undefined) return name && `"${name}"`;
  if (typeof last === 'string') return `"${last}"`;
  const list = labelOf(path.slice(0, -1), name);
  return `Item ${last + 1}${list ? ` of ${list.replace(/^Item/, 'item')}` : ''}`;
}
