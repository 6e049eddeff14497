import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { checked, checkSpelling } from '../checked.ts';
import type { Findings } from '../findings.ts';
import type { Variable, Variables } from '../inventory/model.ts';
import type { Loop, VarsEntry } from '../scope/role-vars.ts';
import { isDict } from '../values.ts';
import type { Written } from '../written.ts';
import { checkExpression, checkTemplates, checkVariable } from './syntax.ts';

const SCHEMAS = roleSchema.$defs.vars.properties;
const LIST_SCHEMA = { type: 'array' };

/** A map of variables, such as `defaults` or a goal's `let`. */
export function parseVariables(written: Written | undefined, name: string, findings: Findings): Variables {
  const entries = findings.attempt(() => written?.entries(`"${name}"`)) ?? [];
  return new Map(
    entries.map(([key, value]): [string, Variable] => {
      checkVariable(value, findings);
      const sourceOf: Variable['sourceOf'] = (path, part) => value.below(path).source(part);
      return [key, { value: value.value, source: value.source('key'), sourceOf }];
    }),
  );
}

export function parseTests(when: Written | undefined, findings: Findings): Written[] {
  const tests = when?.items() ?? [];
  for (const test of tests) findings.attempt(() => checkExpression(test, roleSchema.$defs.when, 'when'));
  return tests;
}

/** A list gives `item`. A map names its loops, each inside those before it. */
export function parseLoops(forEach: Written | undefined, findings: Findings): Loop[] {
  if (!forEach) return [];
  const loops: Loop[] = isDict(forEach.value) ? forEach.entries('"for_each"') : [['item', forEach]];
  for (const [, list] of loops) {
    findings.attempt(() => checkExpression(list, LIST_SCHEMA, 'for_each'));
    findings.attempt(() => checkSpelling(list));
  }
  return loops;
}

export function parseVars(written: Written | undefined, findings: Findings): VarsEntry[] {
  if (!written || written.value === null) return [];
  return written.items().flatMap((each) => findings.attempt(() => parseEntry(each, findings)) ?? []);
}

function parseEntry(written: Written, findings: Findings): VarsEntry {
  const entries = written.entries('An entry of "vars"', 'a map with "set" or "file"');
  const [set, file, into, optional] = ['set', 'file', 'into', 'optional'].map((key) => written.get(key));
  if (Boolean(set) === Boolean(file)) {
    const hint = 'Write "- set: {port: 80}", or "- file: Debian.yml".';
    throw written.error('invalid_role', 'An entry of "vars" has either "set" or "file".', hint);
  }
  const known = Object.keys(SCHEMAS).filter((key) => file || (key !== 'into' && key !== 'optional'));
  const unknown = entries.filter(([key]) => !known.includes(key));
  findings.add(unknown.map(([key, value]) => value.unknownKey(key, known, 'an entry of "vars"')));
  if (file) checked(file, SCHEMAS.file, 'file');
  if (file) checkTemplates(file);
  return {
    when: parseTests(written.get('when'), findings),
    loops: parseLoops(written.get('for_each'), findings),
    locals: parseVariables(written.get('let'), 'let', findings),
    set: parseVariables(set, 'set', findings),
    file,
    into: into && String(checked(into, SCHEMAS.into, 'into')),
    optional: optional !== undefined && checked(optional, SCHEMAS.optional, 'optional') === true,
  };
}
