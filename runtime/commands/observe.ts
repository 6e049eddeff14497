import { InputError } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Site } from '../../core/site.ts';
import { type Fields, formatAddress, type Need, parseAddress, Unknown } from '../../core/state.ts';
import type { Host } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import type { Outcome } from '../report.ts';

/** By system and key. */
export type ObservedState = { readonly [system: string]: { readonly [key: string]: Fields } };

/** Some resources, such as lines, can be observed only with the inputs that a role gave them. */
function recallInputs({ state, ledger }: Host): void {
  const claimed = [...ledger.entries.values()].filter(({ inputs }) => Object.keys(inputs).length > 0);
  state.takeInterest(claimed.map(({ system, key, inputs }) => ({ system, key, inputs, fields: {} })));
}

/** Checks a jq program or a query's name, and gives what runs it on a host. */
export function querying(text: string, site: Site, declarer: Declarer): (host: Host) => Promise<readonly Json[]> {
  const outputsOf = site.query(text);
  return async (host) => {
    const { name, state } = host;
    recallInputs(host);
    const outlook = { view: state, systems: state.systems, factsOf: declarer.factsOf };
    const outputs = await declarer.observing(state, () => outputsOf(name, outlook));
    return outputs.map((output) => site.secrets.maskJson(output));
  };
}

/** Checks addresses and systems' names, and gives what observes them on a host. */
export function observing(
  names: readonly string[],
  site: Site,
): (host: Host) => Promise<Outcome & { state: ObservedState }> {
  const needs = names.map((name) => needOf(name, site));
  return async (host) => {
    recallInputs(host);
    await host.state.observe(needs);
    const state: Record<string, Record<string, Fields>> = {};
    const unknown: [string, Unknown][] = [];
    for (const { system, key } of needs) {
      const keys = key === undefined ? (host.state.keys(system) ?? []) : [key];
      const found = (keys instanceof Unknown ? [] : keys).map((each) => [each, host.state.get(system, each)] as const);
      if (keys instanceof Unknown) unknown.push([system, keys]);
      for (const [each, seen] of found)
        if (seen instanceof Unknown) unknown.push([formatAddress({ system, key: each }), seen]);
      const known = found.filter(([, seen]) => !(seen instanceof Unknown));
      state[system] = { ...state[system], ...Object.fromEntries(known) } as Record<string, Fields>;
    }
    return {
      status: unknown.length > 0 ? 'undecided' : 'unchanged',
      problems: unknown.map(([what, { reason }]) => ({
        kind: 'unknown_state',
        message: `${what} is unknown: ${reason}.`,
        sources: [],
      })),
      state: site.secrets.maskJson(state) as ObservedState,
    };
  };
}

export function needOf(name: string, { systems }: Pick<Site, 'systems'>): Need {
  const need: Need = parseAddress(name) ?? { system: name };
  const system = systems.get(need.system);
  if (system && (system.enumerable || need.key !== undefined)) return need;
  throw new InputError(
    system
      ? { kind: 'usage', message: `${name} cannot list its keys.`, sources: [], hint: `Name one: ${name}:KEY.` }
      : {
          kind: 'unknown_system',
          message: `There is no system "${need.system}".`,
          sources: [],
          hint: suggest(need.system, systems.keys(), 'systems'),
        },
  );
}
