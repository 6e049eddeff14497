import type { ActionDefinition, Call } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Script } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import changeText from './change.sh';
import pathsText from './paths.sh';
import saveText from './save.sh';
import undoText from './undo.sh';
import { validatorOf } from './validator.ts';

/** A script that looks at paths. */
export function reading(text: string): string {
  return `${pathsText}\n${text}`;
}

const CHANGING = reading(changeText);

/** The functions for each of an action's three scripts. */
export const LIBRARY = { save: `${CHANGING}\n${saveText}`, run: CHANGING, undo: `${CHANGING}\n${undoText}` } as const;

/** An action's scripts, from one line of shell to save and one to run. */
export function bodies(save: string, run: string): ActionDefinition {
  const body =
    (text: string) =>
    (call: Call): Script => ({ text, env: variablesOf(call) });
  return {
    save: body(`${LIBRARY.save}\n${save}`),
    run: body(`${LIBRARY.run}\n${run}`),
    undo: body(`${LIBRARY.undo}\nrestore`),
    remember: ({ before }): Fields => (isPrivileged(before) ? { vouched: before.content ?? null } : {}),
  };
}

function isPrivileged({ type, mode }: Fields): boolean {
  return type === 'file' && String(mode) >= '2000';
}

export function variablesOf({ args, before }: Call): Record<string, string> {
  const text = (value: Json | undefined): string => String(value ?? '');
  // What takes the place of something else keeps its owner, as does any field that no goal mentions.
  const replaced = before.exists && args.type !== undefined && (args.type !== before.type || args.type === 'link');
  const owner = text(args.uid ?? args.owner ?? (replaced ? before.uid : null));
  const group = text(args.gid ?? args.group ?? (replaced ? before.gid : null));
  const ownership = group === '' ? owner : `${owner}:${group}`;
  const losesBits = ownership !== '' && !replaced && isPrivileged(before);
  return {
    was: text(before.type ?? 'absent'),
    old_digest: text(before.content),
    follow: before.resolved === undefined ? '' : 'yes',
    ownership,
    mode: text(args.mode ?? (losesBits ? before.mode : null)),
    validator: validatorOf(args),
  };
}
