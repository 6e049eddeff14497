import type { ActionDefinition, SystemDefinition } from '../definition.ts';
import type { Path } from '../schema/index.ts';
import { actionIn } from './catalogue.ts';
import type { Draft } from './draft.ts';
import { mergeActions } from './merge.ts';

/** The maps to which an extension adds entries. */
const ADDED = ['actions', 'queries', 'shorthands'] as const;
const ALLOWED: readonly string[] = ['system', 'description', 'extends', 'implements', 'examples', ...ADDED];

/** The drafts of the systems and the implementations, each with what its extensions add. */
export function withExtensions(drafts: readonly Draft[]): Draft[] {
  const result = drafts.filter(({ definition }) => definition.extends === undefined);
  for (const extension of drafts) {
    const { extends: name, implements: abstract } = extension.definition;
    if (name === undefined) continue;
    const peers = result.filter(({ definition }) => definition.implements === abstract);
    const base = peers.find(({ definition }) => definition.system === name);
    if (base) result[result.indexOf(base)] = extended(base, extension);
    else reportUnknown(extension, name, peers, result);
  }
  return result;
}

function reportUnknown({ definition, place }: Draft, name: string, peers: Draft[], all: readonly Draft[]): void {
  const { implements: abstract } = definition;
  const other = all.find((draft) => draft.definition.system === name)?.definition.implements;
  const names = peers.map((draft) => draft.definition.system);
  const at = place.at('extends');
  if (abstract !== undefined) at.unknown('implementation', name, names, ` of ${abstract}`);
  else if (other === undefined) at.unknown('system', name, names);
  else at.fault('invalid_system', `${name} is an implementation.`, `Add "implements: ${other}".`);
}

function extended(base: Draft, extension: Draft): Draft {
  const { definition: own, place } = extension;
  // It says how the extension's functions are meant, so it may repeat its base's.
  const allowed = own.runs_on === (base.definition.runs_on ?? 'host') ? [...ALLOWED, 'runs_on'] : ALLOWED;
  for (const key of Object.keys(own).filter((each) => !allowed.includes(each))) {
    const message = `An extension adds ${ADDED.join(', ')} and examples; "${key}" belongs to ${own.extends}.`;
    place.at(key).key.fault('invalid_system', message, 'To observe in another way, write an implementation.');
  }
  const added = (part: (typeof ADDED)[number]): string[] =>
    Object.keys(own[part] ?? {}).filter((name) => {
      const isTaken = Object.hasOwn(base.definition[part] ?? {}, name);
      if (!isTaken || (part === 'actions' && !hasBody(actionIn(base.definition, name)))) return true;
      const [here, there] = [place, base.place].map((each) => each.at(part, name).key);
      here?.fault('duplicate_name', `${own.extends} has "${name}" already.`, 'Give this one another name.', there);
      return false;
    });
  const mine = new Set(ADDED.flatMap((part) => added(part).map((name) => `${part} ${name}`)));
  const isMine = ([part, name]: Path): boolean => mine.has(`${part} ${name}`);
  return {
    definition: merged(base.definition, own, isMine),
    written: [...base.written, ...extension.written],
    place: base.place.sharedWith(place, isMine),
    isChecked: false,
    isDamaged: (...path) => base.isDamaged(...path) || extension.isDamaged(...path),
  };
}

function hasBody(action: ActionDefinition | undefined): boolean {
  return action?.run !== undefined || action?.steps !== undefined;
}

function merged(base: SystemDefinition, own: SystemDefinition, isMine: (path: Path) => boolean): SystemDefinition {
  const entries = <T>(part: string, table: Readonly<Record<string, T>> = {}): [string, T][] =>
    Object.entries(table).filter(([name]) => isMine([part, name]));
  const actions = entries('actions', own.actions).map(([name, action]) => {
    const bodiless = actionIn(base, name);
    return [name, bodiless ? mergeActions(bodiless, action) : action];
  });
  return {
    ...base,
    actions: { ...base.actions, ...Object.fromEntries(actions) },
    ...(own.queries && { queries: { ...base.queries, ...Object.fromEntries(entries('queries', own.queries)) } }),
    ...(own.shorthands && {
      shorthands: { ...base.shorthands, ...Object.fromEntries(entries('shorthands', own.shorthands)) },
    }),
    ...(own.examples && { examples: [...(base.examples ?? []), ...own.examples] }),
  };
}
