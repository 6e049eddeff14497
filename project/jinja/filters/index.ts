import { didYouMean } from '../../../core/diagnostics.ts';
import { shortName } from '../../plugins.ts';
import { TemplateError } from '../errors.ts';
import { shown } from '../meter.ts';
import { TIME_FILTERS } from '../python/datetime.ts';
import { type Builtins, builtinNamed, invoke } from '../python/functions.ts';
import type { Named, Py } from '../python/types.ts';
import { addressFilters } from './addresses.ts';
import { ENCODING_FILTERS } from './encodings.ts';
import { JSON_FILTERS } from './json.ts';
import { LOCATION_FILTERS } from './locations.ts';
import { SEQUENCE_FILTERS } from './sequences.ts';
import { STRUCTURE_FILTERS } from './structures.ts';
import { TEXT_FILTERS } from './text.ts';
import { VALUE_FILTERS } from './values.ts';
import { YAML_FILTERS } from './yaml.ts';

let filters: Builtins | undefined;

export function allFilters(): Builtins {
  filters ??= {
    ...VALUE_FILTERS,
    ...SEQUENCE_FILTERS,
    ...STRUCTURE_FILTERS,
    ...TEXT_FILTERS,
    ...LOCATION_FILTERS,
    ...JSON_FILTERS,
    ...YAML_FILTERS,
    ...ENCODING_FILTERS,
    ...TIME_FILTERS,
    ...addressFilters(),
  };
  return filters;
}

export function applyFilter(name: string, value: Py, args: readonly Py[], named: Named): Py {
  return applyNamed('filter', allFilters(), name, [value, ...args], named);
}

export function applyNamed(kind: string, table: Builtins, name: string, args: readonly Py[], named: Named): Py {
  return invoke(requireBuiltin(kind, table, name), name, args, named);
}

export function requireBuiltin(kind: string, table: Builtins, name: string): Builtins[string] {
  const builtin = builtinNamed(table, name) ?? builtinNamed(table, shortName(name));
  if (builtin) return builtin;
  const hint =
    didYouMean(name, Object.keys(table)) ??
    `Ordain runs no plugins, and has only the common ${kind}s of Jinja and Ansible.`;
  throw new TemplateError(`There is no ${kind} "${shown(name)}".`, `unknown_${kind}`, hint);
}
