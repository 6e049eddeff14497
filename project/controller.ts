import { resolve } from 'node:path';
import type { Json } from '../core/json.ts';
import type { Variables } from './inventory/model.ts';

/**
 * The machine that holds the project. Roles read it only through this, so that a bundle can note what they read and
 * answer in its place on the host. Templates see the controller's paths either way.
 */
export interface Controller {
  /** Where a path of the controller's lies on this machine. */
  here(path: string): string;
  /** The reverse of `here`. */
  there(path: string): string;
  /** A template has used the file at this path of this machine: its content, or only that it is there. */
  used(path: string, what: 'content' | 'name'): void;
  /** Those of the file of variables at this path of this machine. */
  variables(path: string, read: () => Variables): Variables;
  /** For what is not a file's content: a command's output, a variable of the environment. */
  ask<T extends Json>(question: readonly string[], answer: () => T): T;
}

/** The kind of problem where a role reads what its bundle does not hold. */
export const NOT_BUNDLED = 'not_in_bundle';

const THIS_MACHINE: Controller = {
  here: (path) => path,
  there: (path) => path,
  used: () => {},
  variables: (_, read) => read(),
  ask: (_, answer) => answer(),
};

let current = THIS_MACHINE;

export function controller(): Controller {
  return current;
}

/** Until the returned function is called. A process renders for one controller at a time. */
export function useController(other: Controller): () => void {
  const before = current;
  current = other;
  return () => {
    current = before;
  };
}

/** The file that a user's name for it means, from a folder of this machine. */
export function resolveFile(folder: string, ...names: string[]): string {
  return current.here(resolve(current.there(resolve(folder)), ...names));
}
