import type { Problem, Source } from '../../core/diagnostics.ts';
import type { Scalar, Value } from '../values.ts';

/** A variable as it was written: its strings are still templates. */
export interface Variable {
  readonly value: Value;
  readonly source: Source;
  /** Where a part of the value is written, if that is known more closely than `source`. */
  sourceOf?(path: readonly Scalar[], part?: 'key' | 'value'): Source;
  /** Where a merge policy must wait for templates: render each part, then combine them. `value` is only for show. */
  readonly merging?: { readonly parts: readonly Variable[]; combine(rendered: readonly Value[]): Value };
}

export type Variables = ReadonlyMap<string, Variable>;

export interface Host {
  readonly name: string;
  /** Ansible's `group_names`: every group that holds it, sorted, without `all`. */
  groupNames(): readonly string[];
  /** Its variables after precedence and merge policies, without `-e`. Its vars files are read on first use. */
  variables(): Variables;
  /** Every definition of a variable, from the lowest precedence to the highest, without `-e`. */
  definitions(name: string): readonly Variable[];
  /** What Ansible and Ordain add: `inventory_hostname`, `group_names`, `inventory_dir`, `site` and the like. */
  magicVariables(): Variables;
}

export interface Inventory {
  /** There is no source: the only host is this machine, as `localhost`. */
  readonly implicit: boolean;
  readonly hosts: ReadonlyMap<string, Host>;
  /** One of `hosts`; or, as in Ansible, this machine for a `localhost` that the inventory does not list. */
  host(name: string): Host | undefined;
  /** Each group's hosts, those of its descendants included. */
  groups(): ReadonlyMap<string, readonly string[]>;
  /** The hosts that a pattern names; all without one. A term that names nothing is an error. */
  select(pattern?: string): readonly Host[];
  readonly extraVariables: Variables;
  /** Every definition that `-e` gives, in order. */
  readonly extraDefinitions: readonly (Variable & { readonly name: string })[];
  readonly config: {
    /** Settings from `ansible.cfg` and the environment, each under the name of its `ansible_*` variable. */
    readonly connection: Variables;
    /** `ansible_managed` of `ansible.cfg`. */
    readonly managed?: (Variable & { readonly value: string }) | undefined;
  };
  /** What Ansible, too, would skip with a warning. */
  readonly warnings: readonly Problem[];
}
