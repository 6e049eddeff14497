import type { ObserveRequest } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';

/** Undefined where the path is only read. */
export function goalOn(request: ObserveRequest, path: string): Fields | undefined {
  const wanted = request.wanted(path);
  if (wanted?.exists === undefined) return undefined;
  // A goal that restores only the owner of a link is still about the link.
  return wanted.exists && request.inputs(path).itself ? { type: 'link', ...wanted } : wanted;
}

/** A goal that says nothing about a link is about what the link leads to. */
export function looksThrough(wanted: Fields | undefined): boolean {
  return wanted?.exists === true && !('target' in wanted) && (wanted.type ?? 'file') !== 'link';
}

/** The mode of a large log must not cost reading it, and its growth is no change. */
export function needsDigest(wanted: Fields | undefined): boolean {
  return wanted?.exists !== true || 'content' in wanted || (wanted.type ?? 'file') !== 'file';
}

/** Whether a directory at the path would have to go. */
export function isToGo(wanted: Fields | undefined): boolean {
  return wanted !== undefined && (wanted.exists === false || wanted.type === 'file' || wanted.type === 'link');
}
