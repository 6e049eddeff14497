import { realpathSync } from 'node:fs';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Action, System, Systems } from '../../core/system.ts';

/** What is to be verified of one system, with that host's implementation chosen. */
export interface Subject {
  readonly system: System;
  readonly actions: readonly Action[];
  /** Why nothing of it can be tried on the host, as a clause. */
  readonly obstacle?: string;
}

/** A system's or an implementation's name, or the real path of a file. */
export type Named = { readonly name: string } | { readonly path: string };

/** `only` names some of the actions, with or without their system. */
export function subjectsOf(named: Named, systems: Systems, only: readonly string[] = []): Subject[] {
  const isInFile = (source?: Source): boolean => 'path' in named && realPathOf(source) === named.path;
  const isMeant = ({ name, source }: Pick<System, 'name' | 'source'>): boolean =>
    'name' in named ? name === named.name : isInFile(source);
  return [...systems.values()].flatMap((system): Subject[] => {
    const meant = system.implementations.filter(isMeant).map(({ name }) => name);
    const isWhole = isMeant(system) || meant.length > 0;
    const own = [...system.actions.values()].filter(({ source }) => isWhole || isInFile(source));
    const actions = own.filter(({ id, name }) => only.length === 0 || only.includes(id) || only.includes(name));
    if (!isWhole && own.length === 0) return [];
    const isChosen = isMeant(system) || meant.length === 0 || meant.includes(system.implementation ?? '');
    const obstacle = isChosen
      ? system.definition.observe || system.implementation
        ? undefined
        : `no implementation of ${system.name} suits this host`
      : `this host does not use ${meant.join(' or ')} for ${system.name}; ordain_implementations picks it`;
    return [{ system, actions, obstacle }];
  });
}

/** Refuses what names nothing on any host. */
export function checkNamed(what: string, named: Named, systems: Systems, only: readonly string[] = []): void {
  const refusal = (kind: string, message: string, hint?: string): InputError =>
    new InputError({ kind, message, sources: [], hint });
  const subjects = subjectsOf(named, systems);
  if (subjects.length === 0 && 'path' in named)
    throw refusal('unknown_system', `${what} defines no system and no action.`);
  if (subjects.length === 0) {
    const names = [...systems.values()].flatMap((system) =>
      [system, ...system.implementations].map(({ name }) => name),
    );
    throw refusal('unknown_system', `There is no system "${what}".`, suggest(what, new Set(names), 'systems'));
  }
  const known = subjects.flatMap(({ system }) =>
    [system, ...system.implementations]
      .flatMap(({ definition }) => Object.keys(definition.actions ?? {}))
      .map((name) => ({ name, id: `${system.name}.${name}` })),
  );
  const unknown = only.find((action) => !known.some(({ name, id }) => action === name || action === id));
  if (unknown === undefined) return;
  const hint = suggest(unknown, new Set(known.map(({ name }) => name)), 'actions');
  throw refusal('unknown_action', `${what} has no action "${unknown}".`, hint);
}

function realPathOf(source: Source | undefined): string | undefined {
  try {
    return source && realpathSync(source.file);
  } catch {
    // A system that a host's ledger carries has no file here.
    return undefined;
  }
}
