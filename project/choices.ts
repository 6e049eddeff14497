import { entry } from '../core/collections.ts';
import { defaultsOf } from '../core/compile/index.ts';
import { isObject } from '../core/json.ts';
import { suggest } from '../core/schema/index.ts';
import type { Choice, Choices, Implementation, System } from '../core/system.ts';
import { checked } from './checked.ts';
import { reportOf } from './findings.ts';
import type { Host, Inventory } from './inventory/model.ts';
import { opened } from './roles/assignments.ts';
import type { Rendering } from './roles/rendering.ts';
import { concealSecretParts, withSecretsMarked } from './roles/secrecy.ts';
import { isDict, type Scalar, toJson, type Value } from './values.ts';
import { Written } from './written.ts';

const VARIABLE = 'ordain_implementations';
const NAME = { type: 'string' };

/**
 * What the inventory chooses for a host. Each system's entry of the highest precedence counts, so that choosing for
 * one system in a host's variables does not drop what its groups choose for another. With `onlyKnown`, what is not
 * defined here is passed over: a role's own systems are out of reach when that role is not read.
 */
export function choicesOf(host: Host, inventory: Inventory, rendering: Rendering, onlyKnown: boolean): Choices {
  const { findings, context } = rendering;
  const bySystem = new Map<string, Written[]>();
  const extra = inventory.extraDefinitions.filter(({ name }) => name === VARIABLE);
  for (const variable of [...host.definitions(VARIABLE), ...extra]) {
    const expected = 'a map from each system to its implementation, as in web_server: apache';
    const entries = findings.attempt(() => opened(Written.of(variable), rendering).entries(`"${VARIABLE}"`, expected));
    for (const [name, written] of entries ?? []) entry(bySystem, name, () => []).unshift(written);
  }
  const choices: Record<string, Choice> = {};
  for (const [name, [written]] of bySystem) {
    const system = context.systems.get(name);
    if (!written || (!system && onlyKnown)) continue;
    const choice = findings.attempt(() => {
      if (system) return choiceOf(system, opened(written, rendering), rendering, onlyKnown);
      concealSettings(written);
      const hint = suggest(name, context.systems.keys(), 'systems');
      throw written.error('unknown_system', `There is no system "${name}".`, hint, 'key');
    });
    if (choice) choices[name] = choice;
  }
  if (findings.unobserved.length > 0) {
    const message = `"${VARIABLE}" cannot read a host's facts or state: it says how they are observed.`;
    const sources = [...bySystem.values()].flatMap(([written]) => (written ? [written.source('key')] : []));
    const hint = 'Set it for a group of hosts, or give the implementation a "platform" test.';
    findings.add([
      { kind: 'invalid_value', message, hint, sources: sources.map(({ file, line }) => ({ file, line })) },
    ]);
  }
  if (findings.problems.length > 0) throw reportOf(findings.problems, context.secrets);
  return choices;
}

/** Undefined for null, which leaves the choice to the facts. */
function choiceOf(system: System, written: Written, rendering: Rendering, onlyKnown: boolean): Choice | undefined {
  if (written.value === null) return undefined;
  const text = (part: Written, name: string): string => String(checked(rendering.render(part) ?? part, NAME, name));
  const named = isDict(written.value) ? written.get('use') : written;
  const use = named && text(named, 'use');
  const implementation = system.implementations.find(({ name }) => name === use);
  if (implementation) {
    const replaces = written.get('replaces');
    const settings = settingsOf(implementation, written, rendering);
    return { use: implementation.name, settings, ...(replaces && { replaces: text(replaces, 'replaces') }) };
  }
  if (named && onlyKnown) return undefined;
  concealSettings(written);
  const names = system.implementations.map(({ name }) => name);
  if (names.length === 0)
    throw written.error('unknown_implementation', `${system.name} has no implementations to choose from.`);
  if (!named) throw written.error('invalid_value', 'This lacks "use".', `Add use: ${names.join(', or use: ')}.`, 'key');
  const hint = suggest(use ?? '', names, 'implementations');
  throw named.error('unknown_implementation', `${system.name} has no implementation "${use}".`, hint);
}

function settingsOf({ name, definition }: Implementation, written: Written, rendering: Rendering): Choice['settings'] {
  const { secrets } = rendering.context;
  const given = [...(isDict(written.value) ? written.value : [])].filter(
    ([key]) => key !== 'use' && key !== 'replaces',
  );
  const own = written.holding(new Map<Scalar, Value>(given));
  if (definition.follows !== undefined) {
    concealSettings(written);
    const message = `${name} implements ${definition.implements} wherever it implements ${definition.follows}.`;
    throw written.error('invalid_value', message, `Choose it for ${definition.follows} instead.`, 'key');
  }
  const schema = { type: 'object', properties: {}, additionalProperties: false, ...definition.settings };
  concealSecretParts(own, schema, secrets);
  // The slip may be in the name of a password.
  for (const [key] of given) if (!Object.hasOwn(schema.properties, String(key))) own.get(key)?.conceal();
  const value = withSecretsMarked(rendering.capture(own) ?? null, schema, secrets);
  const json = toJson(value);
  const defaults = Object.keys(defaultsOf(schema));
  const required = definition.settings?.required;
  const lenient = Array.isArray(required) && { required: required.filter((each) => !defaults.includes(each)) };
  checked(own.holding(value), { ...schema, ...lenient }, name);
  return isObject(json) ? json : {};
}

/** Without the implementation's schema, any setting may be a password. */
function concealSettings(written: Written): void {
  if (isDict(written.value)) for (const leaf of written.leaves()) leaf.conceal();
}
