// A host's goals on a delegate are claims like any other there, under an owner of their own. So no run for the delegate
// or for a sibling prunes them.

export type Term = 'lasting' | 'while_changing';

/** A host that holds claims on another. */
export interface Guest {
  /** The project, or the role file, that declares them. */
  readonly owner: string;
  readonly host: string;
  readonly term: Term;
}

export function guestOwner({ owner, host, term }: Guest): string {
  return `${term === 'lasting' ? 'for' : 'while'}:${owner}:${host}`;
}

/** Undefined for an owner that is no other host. */
export function guestOf(text: string): Guest | undefined {
  const [, word, owner = '', host = ''] = /^(for|while):([^:]+:[^:]+):(.+)$/s.exec(text) ?? [];
  return word ? { owner, host, term: word === 'for' ? 'lasting' : 'while_changing' } : undefined;
}

/** The id of a role on the delegate. */
export function guestRole(role: string, { host, term }: Guest): string {
  return term === 'lasting' ? `${role} for ${host}` : `${role} while ${host} changes`;
}

/** The project or the role file behind an owner. */
export function originOf(owner: string): string {
  return guestOf(owner)?.owner ?? owner;
}
