import { didYouMean } from '../../../core/diagnostics.ts';
import { TemplateError } from '../errors.ts';
import { shown } from '../meter.ts';
import { type Builtins, builtinNamed, invoke } from '../python/functions.ts';
import type { Named, Py } from '../python/types.ts';
import { SEQUENCE_FILTERS } from './sequences.ts';
import { STRUCTURE_FILTERS } from './structures.ts';
import { VALUE_FILTERS } from './values.ts';

let filters: Builtins | undefined;

export function allFilters(): Builtins {
  filters ??= { ...VALUE_FILTERS, ...SEQUENCE_FILTERS, ...STRUCTURE_FILTERS };
  return filters;
}

export function applyFilter(name: string, value: Py, args: readonly Py[], named: Named): Py {
  return applyNamed('filter', allFilters(), name, [value, ...args], named);
}

export function applyNamed(kind: string, table: Builtins, name: string, args: readonly Py[], named: Named): Py {
  const builtin = builtinNamed(table, name) ?? builtinNamed(table, name.replace(/^ansible\.(builtin|legacy)\./, ''));
  if (builtin) return invoke(builtin, name, args, named);
  const hint = didYouMean(name, Object.keys(table)) ?? `Plugins and the ${kind}s of collections are not supported.`;
  throw new TemplateError(`There is no ${kind} "${shown(name)}".`, `unknown_${kind}`, hint);
}
