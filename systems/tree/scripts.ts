import { digestOf } from '../../core/contents.ts';
import type { Call } from '../../core/definition.ts';
import type { Script } from '../../core/script.ts';
import { LIBRARY, reading } from '../file/scripts.ts';
import recordText from './record.sh';
import surveyText from './survey.sh';
import transformText from './transform.sh';

type TreeBody = (call: Call) => Script;

/** A script that looks at trees. */
export function surveying(text: string): string {
  return reading(`${surveyText}\n${text}`);
}

/** A script that changes a tree. */
export function changing(text: string): string {
  return `${LIBRARY.run}\n${surveyText}\n${transformText}\n${recordText}\n${text}`;
}

/** The name of a resource's record in the state folder. */
export function recordId(system: string, key: unknown): string {
  return digestOf(`${system}:${String(key)}`).slice(0, 32);
}

/** An action's scripts. Its parameter `path` is the folder, and `key` the resource if that is another. With `salvage`, it reverses that step. */
export function treeBodies(system: string, run: TreeBody, save = ':'): Record<'save' | 'run' | 'undo', TreeBody> {
  const within = ({ args }: Call, script: Script): Script => ({
    ...script,
    env: { ...script.env, tree_id: recordId(system, args.key ?? args.path) },
  });
  return {
    save: (call) => within(call, { text: save }),
    run: (call) => within(call, call.args.salvage ? { text: changing('begin_step; reverse_step') } : run(call)),
    undo: (call) => within(call, { text: changing('undo_step') }),
  };
}
