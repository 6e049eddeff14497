import { unmetFields } from '../../core/conditions.ts';
import type { ObserveRequest } from '../../core/definition.ts';
import type { Fields, Resource } from '../../core/state.ts';
import { ancestorsOf, parentOf } from './path.ts';
import type { Node, Survey } from './survey.ts';
import { goalOn, looksThrough } from './wishes.ts';

const BECOME = 'run with -b, or as a user who may';
const ATTRIBUTES = ['owner', 'group', 'uid', 'gid', 'mode'];

/** Why what was seen at `path` cannot be believed, or why nothing can be put there. */
export function obstacleOnTheWay(path: string, survey: Survey, request: ObserveRequest): string | undefined {
  const toMake = goalOn(request, path)?.exists === true;
  for (const ancestor of ancestorsOf(path).reverse()) {
    const node = survey.nodes.get(ancestor);
    const wanted = goalOn(request, ancestor);
    if (!node && toMake && wanted?.exists === false) return `it is inside ${ancestor}, which is declared absent`;
    if (!node) continue;
    const distrust = survey.distrusted.get(ancestor);
    if (distrust !== undefined) return `${distrust}; declare the real path instead`;
    const behind = node.type === 'link' ? survey.nodes.get(survey.resolved.get(ancestor) ?? '') : node;
    if (behind?.type === 'directory') {
      if (!may(survey, ancestor, 'x')) return `${survey.me.name} may not enter ${ancestor}; ${BECOME}`;
    } else if (node.type === 'link' && toMake && wanted === undefined) {
      return `${ancestor} is a link to ${node.target}, which is not a directory`;
    }
  }
  return survey.access.has(path) && !survey.nodes.has(path) ? 'stat could not describe it' : undefined;
}

/** Why the path's goal must not, or cannot, be worked on. One that holds already needs no rights. */
export function obstacleTo(path: string, seen: Resource, survey: Survey, request: ObserveRequest): string | undefined {
  const wanted = goalOn(request, path);
  if (!wanted) return undefined;
  const spared = sparedAt(path, wanted, survey, request);
  if (spared !== undefined) return spared;
  if (seen.type === 'link' && looksThrough(wanted)) {
    const distrust = survey.distrusted.get(path);
    const hint = 'declare the real path, or replace the link with `type: file` and its content';
    if (distrust !== undefined) return `${distrust}; ${hint}`;
    if (wanted.type !== 'directory') return `it is a link to ${String(seen.target)}, which is not a file; ${hint}`;
  }
  const unmet = unmetFields(seen, wanted, () => false);
  if (unmet.length === 0) return undefined;
  const real = typeof seen.resolved === 'string' ? seen.resolved : path;
  const node = survey.nodes.get(real);
  if (node?.type === 'file' && node.size > 0 && !wanted.exists && request.inputs(path).placeholder) {
    return 'it holds data that Ordain did not write';
  }
  const danger =
    node?.type === 'file' && wanted.exists
      ? dangerOf(real, node, survey, handsOver(wanted, unmet, seen, request.inputs(path)))
      : undefined;
  return danger ?? lackOfRights(real, wanted, unmet, survey, request);
}

function sparedAt(path: string, wanted: Fields, survey: Survey, request: ObserveRequest): string | undefined {
  const { never_replace: spared } = request.inputs(path);
  if (spared === undefined || wanted.type === undefined || wanted.type === spared) return undefined;
  // A link that is pointed elsewhere takes nothing away from what it led to.
  const real = wanted.type === 'link' ? path : (survey.resolved.get(path) ?? path);
  if (survey.nodes.get(real)?.type !== spared) return undefined;
  const hint = spared === 'directory' ? 'to write into it, name the file in it' : 'move it away first';
  return `it is a ${String(spared)}, which \`never_replace\` keeps; ${hint}`;
}

/** Whether it gets another owner or group with whatever mode and content it has come to have. */
function handsOver(wanted: Fields, unmet: readonly string[], seen: Resource, { vouched }: Fields): boolean {
  const isKnown = 'mode' in wanted || (vouched !== undefined && vouched === (wanted.content ?? seen.content));
  return !isKnown && unmet.some((field) => field !== 'mode' && ATTRIBUTES.includes(field));
}

function dangerOf(path: string, node: Node, survey: Survey, changesHands: boolean): string | undefined {
  const folder = folderOf(path, survey);
  const trusted = (uid: number): boolean => uid === 0 || uid === survey.me.uid;
  if (node.links > 1 && folder && survey.me.uid === 0) {
    if (folder.permissions & 0o022 || !(trusted(folder.uid) || folder.uid === node.uid)) {
      return 'it has other hard links, and is in a folder where another user could have planted it';
    }
  }
  if (changesHands && node.permissions & 0o6000 && !trusted(node.uid)) {
    return `${node.owner} could have made it setuid or setgid, which would pass to its new owner; declare its mode too`;
  }
  return undefined;
}

function lackOfRights(
  path: string,
  wanted: Fields,
  unmet: readonly string[],
  survey: Survey,
  request: ObserveRequest,
): string | undefined {
  const { me } = survey;
  const node = survey.nodes.get(path);
  const inPlace = unmet.every((field) => ATTRIBUTES.includes(field));
  const folder = ancestorsOf(path).find((ancestor) => survey.nodes.has(ancestor));
  // Root is stopped only by a read-only mount, which a step may yet change.
  if (me.uid === 0) return undefined;
  if (!inPlace && folder && !may(survey, folder, 'w') && survey.nodes.get(folder)?.type !== 'file') {
    if (goalOn(request, folder)?.mode === undefined) return `${me.name} may not write in ${folder}; ${BECOME}`;
  }
  if (node && node.uid !== me.uid && wanted.exists) return `it belongs to ${node.owner}, not to ${me.name}; ${BECOME}`;
  if (node?.type === 'file' && !inPlace && !may(survey, path, 'r')) return `${me.name} may not read it; ${BECOME}`;
  const asked = (...fields: string[]): string[] =>
    fields.filter((field) => unmet.includes(field) && typeof wanted[field] !== 'object').map((f) => String(wanted[f]));
  const owner = asked('owner', 'uid').find((name) => name !== me.name && name !== String(me.uid));
  if (owner !== undefined) return `only root can give it to ${owner}; run with -b`;
  const group = asked('group', 'gid').find((name) => !me.groups.includes(name));
  return group === undefined ? undefined : `${me.name} is not in the group ${group}; ${BECOME}`;
}

function folderOf(path: string, survey: Survey): Node | undefined {
  const parent = parentOf(path) ?? '/';
  return survey.nodes.get(survey.resolved.get(parent) ?? parent);
}

function may(survey: Survey, path: string, right: string): boolean {
  return survey.access.get(path)?.includes(right) ?? false;
}
