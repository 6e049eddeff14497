import { isFolder, statOf } from '../paths.ts';
import { Float } from '../values.ts';
import { fail } from './errors.ts';
import { allFilters, applyNamed } from './filters/index.ts';
import { isUndefined } from './globals.ts';
import { getAttribute } from './python/access.ts';
import { compare, contains, equals, identity } from './python/compare.ts';
import { type Builtin, type Builtins, builtinNamed, define, NO_NAMES, takingUndefined } from './python/functions.ts';
import { isNumeric } from './python/numbers.ts';
import { operate } from './python/operators.ts';
import { isLink } from './python/paths.ts';
import { described, str } from './python/print.ts';
import { asText, isIterable, isMapping, itemsOf, type Named, type Py, PyObject, truthy } from './python/types.ts';
import { Pattern } from './regex/pattern.ts';
import type { Comparison } from './syntax/ast.ts';
import { compareVersions } from './versions.ts';

const COMPARISONS: readonly (readonly [Comparison, ...string[]])[] = [
  ['==', 'eq', 'equalto'],
  ['!=', 'ne'],
  ['<', 'lt', 'lessthan'],
  ['<=', 'le'],
  ['>', 'gt', 'greaterthan'],
  ['>=', 'ge'],
];

const is = (test: (value: Py) => boolean): Builtin => define('value', test);

export function regexFlags(ignoreCase: Py, multiline: Py): string {
  return (truthy(ignoreCase) ? 'i' : '') + (truthy(multiline) ? 'm' : '');
}

function regex(
  value: Py,
  pattern: Py = '',
  ignoreCase: Py = false,
  multiline: Py = false,
  how: Py = 'search',
): boolean {
  if (how !== 'search' && how !== 'match' && how !== 'fullmatch')
    fail('"match_type" must be search, match or fullmatch.');
  return Pattern.compile(asText(pattern), regexFlags(ignoreCase, multiline)).find(str(value), how) !== undefined;
}

const version = define(
  'value version operator? strict? version_type?',
  (a, b, written = 'eq', strict = null, scheme = null) => {
    const name = written === '=' ? '==' : written === '<>' ? '!=' : written;
    const [operator] =
      COMPARISONS.find(([sign, word]) => name === sign || name === word) ??
      fail(`${described(written)} is not a comparison.`);
    if (strict !== null && scheme !== null) fail('Give "strict" or "version_type", not both.');
    if (!truthy(a) || !truthy(b)) fail('A version cannot be empty.');
    return compare(operator, compareVersions(str(a), str(b), truthy(strict) ? 'strict' : asText(scheme ?? 'loose')), 0);
  },
);

function isSubset(a: Py, b: Py): boolean {
  const all = new Set(itemsOf(b).map(identity));
  return itemsOf(a).every((item) => all.has(identity(item)));
}

function isTruthy(value: Py, convert: Py = false): boolean {
  return truthy(convert) && typeof value === 'string' && /^(n|no|off|0|false|f)$/i.test(value.trim())
    ? false
    : truthy(value);
}

function byMethod(name: string): Builtin {
  return is((value) => {
    const method = getAttribute(str(value), name);
    return method instanceof PyObject && method.call?.([], NO_NAMES) === true;
  });
}

function aliases(names: string, test: Builtin): Builtins {
  return Object.fromEntries(names.split(' ').map((name) => [name, test]));
}

function hasScheme(value: Py, schemes: Py, then: string): boolean {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*):(.*)/is.exec(asText(value)) ?? [];
  return scheme !== undefined && rest.startsWith(then) && (schemes === null || contains(schemes, scheme.toLowerCase()));
}

function makeTests(): Builtins {
  const comparisons = COMPARISONS.flatMap((names) =>
    names.map((name) => [name, define('a b', (a, b) => compare(names[0], a, b))]),
  );
  return {
    ...Object.fromEntries(comparisons),
    defined: takingUndefined(is((value) => !isUndefined(value))),
    undefined: takingUndefined(is(isUndefined)),
    none: is((value) => value === null),
    true: is((value) => value === true),
    false: is((value) => value === false),
    boolean: is((value) => typeof value === 'boolean'),
    integer: is((value) => typeof value === 'number' || typeof value === 'bigint'),
    float: is((value) => value instanceof Float),
    number: is(isNumeric),
    string: is((value) => typeof value === 'string'),
    mapping: is(isMapping),
    iterable: is(isIterable),
    sequence: is(isIterable),
    callable: is((value) => value instanceof PyObject && value.call !== undefined),
    escaped: is(() => false),
    lower: byMethod('islower'),
    upper: byMethod('isupper'),
    odd: is((value) => equals(operate('%', value, 2), 1)),
    even: is((value) => equals(operate('%', value, 2), 0)),
    divisibleby: define('value num', (value, divisor) => equals(operate('%', value, divisor), 0)),
    sameas: define('value other', (value, other) => value === other),
    in: define('value seq', (value, container) => contains(container, value)),
    contains: define('seq value', contains),
    filter: is((name) => builtinNamed(allFilters(), str(name)) !== undefined),
    test: is((name) => builtinNamed(allTests(), str(name)) !== undefined),
    any: is((value) => itemsOf(value).some(truthy)),
    all: is((value) => itemsOf(value).every(truthy)),
    truthy: define('value convert_bool?', isTruthy),
    falsy: define('value convert_bool?', (value, convert) => !isTruthy(value, convert)),
    regex: define('value pattern? ignorecase? multiline? match_type?', regex),
    search: define('value pattern? ignorecase? multiline?', regex),
    match: define('value pattern? ignorecase? multiline?', (value, pattern, i, m) =>
      regex(value, pattern, i, m, 'match'),
    ),
    ...aliases('version version_compare', version),
    ...aliases('subset issubset', define('a b', isSubset)),
    ...aliases(
      'superset issuperset',
      define('a b', (a, b) => isSubset(b, a)),
    ),
    ...aliases(
      'nan isnan',
      is((value) => value instanceof Float && Number.isNaN(value.value)),
    ),
    ...aliases(
      'abs is_abs',
      is((path) => asText(path).startsWith('/')),
    ),
    ...aliases(
      'file is_file',
      is((path) => statOf(asText(path))?.isFile() ?? false),
    ),
    ...aliases(
      'directory is_dir',
      is((path) => isFolder(asText(path))),
    ),
    ...aliases(
      'link is_link',
      is((path) => isLink(asText(path))),
    ),
    uri: define('value schemes?', (value, schemes = null) => hasScheme(value, schemes, '')),
    url: define(
      'value schemes?',
      (value, schemes = null) => hasScheme(value, schemes, '//') || hasScheme(value, ['file'], ''),
    ),
    urn: is((value) => hasScheme(value, ['urn'], '')),
    exists: is((path) => statOf(asText(path)) !== undefined),
  };
}

let tests: Builtins | undefined;

export function allTests(): Builtins {
  tests ??= makeTests();
  return tests;
}

export function applyTest(name: string, value: Py, args: readonly Py[], named: Named): Py {
  return applyNamed('test', allTests(), name, [value, ...args], named);
}
