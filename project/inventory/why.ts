import { didYouMean, InputError, type Source } from '../../core/diagnostics.ts';
import { MASK } from '../../core/secrets.ts';
import { PASSWORD_VARIABLE } from '../text.ts';
import { isDict, Unsafe, type Value } from '../values.ts';
import type { ResolvedHost } from './host.ts';
import type { LoadedInventory } from './index.ts';
import { ansibleJson } from './json.ts';
import { MERGE_VARIABLE } from './merge.ts';
import { PLACE_VARIABLES } from './places.ts';
import { TAGS_VARIABLE } from './tags.ts';

/** Where one host's variable comes from. Values are JSON text, with secrets masked. */
export interface VariableOrigin {
  readonly host: string;
  /** Left out if the host lacks the variable, or if its definitions add up in a way of their own. */
  readonly value?: string;
  /** From the highest precedence to the lowest. */
  readonly definitions: readonly OriginEntry[];
}

export interface OriginEntry {
  readonly outcome: 'won' | 'merged' | 'overridden';
  /** `group NAME`, `host NAME`, `-e` or `built in`. */
  readonly level: string;
  readonly value: string;
  readonly source: Source;
}

const ADDITIVE = new Set(['ordain_roles', MERGE_VARIABLE, TAGS_VARIABLE, ...PLACE_VARIABLES]);

export function whyVariable(inventory: LoadedInventory, name: string, pattern?: string): VariableOrigin[] {
  const hosts = inventory.select(pattern);
  const origins = hosts.map((host) => originOf(host, inventory, name));
  if (origins.some(({ definitions }) => definitions.length > 0)) return origins;
  const known = hosts.slice(0, 100).flatMap((host) => [...host.variables().keys(), ...host.magicVariables().keys()]);
  throw new InputError({
    kind: 'undefined',
    message: `The inventory does not define "${name}" for ${hosts.length === 1 ? hosts[0]?.name : 'any of these hosts'}.`,
    sources: [],
    hint:
      didYouMean(name, new Set([...known, ...inventory.extraVariables.keys()])) ?? "It may be among a role's defaults.",
  });
}

function originOf(host: ResolvedHost, inventory: LoadedInventory, name: string): VariableOrigin {
  const show = (value: Value): string => ansibleJson(PASSWORD_VARIABLE.test(name) ? MASK : withoutMarks(value));
  const magic = host.magicVariables().get(name);
  const extra = inventory.extraVariables.get(name);
  const written = [
    ...host.levels().map(({ group, layer }) => ({ layer, level: group ? `group ${group.name}` : `host ${host.name}` })),
    { layer: inventory.extraDefinitions, level: '-e' },
  ].flatMap(({ layer, level }) => layer.filter((each) => each.name === name).map((variable) => ({ level, variable })));
  const ranked = [...written, ...(magic ? [{ level: 'built in', variable: magic }] : [])].reverse();

  const additive = ADDITIVE.has(name);
  const winner = magic ?? extra ?? host.variables().get(name);
  const isMerged = additive || (winner !== undefined && winner !== ranked[0]?.variable);
  const byPolicy = host.policyOf(name) !== 'replace';
  const cut = additive
    ? -1
    : ranked.findIndex(({ variable: { value } }) => (byPolicy ? value === null : !isDict(value)));
  const outcomeAt = (index: number): OriginEntry['outcome'] => {
    if (isMerged && cut !== 0) return cut < 0 || index < cut ? 'merged' : 'overridden';
    return index === 0 ? 'won' : 'overridden';
  };
  return {
    host: host.name,
    ...(winner && !additive && { value: show(winner.value) }),
    definitions: ranked.map(({ level, variable: { value, source } }, index) => ({
      outcome: outcomeAt(index),
      level,
      value: show(value),
      source: { file: source.file, line: source.line },
    })),
  };
}

function withoutMarks(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutMarks);
  return value instanceof Unsafe ? value.text : value;
}
