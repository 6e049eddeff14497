import { isIP } from 'node:net';
import { dirname, resolve } from 'node:path';
import { groupBy } from '../../core/collections.ts';
import { InputError } from '../../core/diagnostics.ts';
import { Unsafe, type Value } from '../values.ts';
import { BUILT_IN, type Definition, type HostNode } from './graph.ts';
import { MERGE_VARIABLE, merge, mergeDeep, type Policy, policiesOf } from './merge.ts';
import type { Host, Variable, Variables } from './model.ts';
import { PLACE_VARIABLES, placesOf } from './places.ts';
import type { Level, Precedence } from './precedence.ts';
import { refuseUnreadTags, TAGS_VARIABLE } from './tags.ts';

const NONE: Variables = new Map();

/** A host whose variables are worked out when they are first asked for. */
export class ResolvedHost implements Host {
  readonly name: string;
  private resolved: Variables | undefined;
  private magic: Variables | undefined;

  constructor(
    private readonly node: HostNode,
    private readonly precedence: Precedence,
    /** Ansible's `hash_behaviour = merge`. */
    private readonly mergeMaps: boolean,
  ) {
    this.name = node.name;
  }

  groupNames(): readonly string[] {
    return this.precedence
      .membershipOf(this.node)
      .groups.map(({ name }) => name)
      .sort();
  }

  levels(): readonly Level[] {
    return this.precedence.levelsOf(this.node);
  }

  definitions(name: string): Definition[] {
    return this.levels().flatMap(({ layer }) => layer.filter((definition) => definition.name === name));
  }

  policyOf(name: string): Policy {
    return policiesOf(this.definitions(MERGE_VARIABLE)).get(name) ?? 'replace';
  }

  variables(): Variables {
    this.resolved ??= this.resolve();
    return this.resolved;
  }

  /** `variables`, without keeping the result: a listing visits each host once. */
  resolve(): Map<string, Variable> {
    const variables = new Map<string, Variable>();
    const levels = this.levels();
    for (const { group, layer } of levels) {
      for (const definition of layer) {
        if (definition.name === TAGS_VARIABLE) refuseUnreadTags(definition, group === undefined);
        variables.set(definition.name, this.mergeMaps ? over(variables.get(definition.name), definition) : definition);
      }
    }
    if (!variables.has(MERGE_VARIABLE)) return variables;
    const byName = groupBy(
      levels.flatMap(({ layer }) => layer),
      ({ name }) => name,
    );
    for (const [name, policy] of policiesOf(byName.get(MERGE_VARIABLE) ?? [])) {
      const definitions = byName.get(name) ?? [];
      const last = definitions.at(-1);
      if (last) variables.set(name, policy === 'replace' ? last : merge(definitions, last, policy));
    }
    return variables;
  }

  magicVariables(): Variables {
    if (this.magic) return this.magic;
    const { name, file } = this.node;
    const text = (value: string): Value => new Unsafe(value);
    const values: Record<string, Value> = {
      inventory_hostname: text(name),
      inventory_hostname_short: text(/^\d|:/.test(name) && isIP(name) ? name : name.replace(/\..*/s, '')),
      group_names: this.groupNames().map(text),
      ...(file !== undefined && { inventory_file: text(resolve(file)), inventory_dir: text(dirname(resolve(file))) }),
    };
    const builtIn = Object.entries(values).map(([key, value]): [string, Variable] => [
      key,
      { value, source: BUILT_IN },
    ]);
    this.magic = new Map([...builtIn, ...this.places(this.variables())]);
    return this.magic;
  }

  /** `organization`, `site` and the like. */
  places(variables: Variables): Variables {
    if (!PLACE_VARIABLES.some((name) => variables.has(name))) return NONE;
    const places = placesOf(
      this.levels().flatMap(({ group, layer }) =>
        layer
          .filter(({ name }) => PLACE_VARIABLES.includes(name))
          .map((definition) => {
            if (group) return { group, definition };
            const message = `${definition.name} describes a group, and "${this.name}" is a host.`;
            throw new InputError({
              kind: 'place',
              message,
              sources: [definition.source],
              hint: 'Move it to group_vars.',
            });
          }),
      ),
    );
    for (const [name, place] of places) {
      const own = variables.get(name);
      if (!own) continue;
      const message = `The variable "${name}" has the name under which hosts see their ${name}.`;
      throw new InputError({
        kind: 'place',
        message,
        sources: [own.source, place.source],
        hint: 'Rename the variable.',
      });
    }
    return places;
  }
}

/** `higher`, with its map merged over that of `lower`. */
function over(lower: Variable | undefined, higher: Variable): Variable {
  const value = lower ? mergeDeep(lower.value, higher.value) : higher.value;
  return value === higher.value ? higher : { value, source: higher.source };
}
