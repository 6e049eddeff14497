import { entry } from '../../core/collections.ts';
import type { ObserveRequest, Observer } from '../../core/definition.ts';
import { ABSENT, type Fields, type Resource, Unknown } from '../../core/state.ts';
import type { FileState } from '../generated/state.ts';
import { modeText } from './normalize.ts';
import observeText from './observe.sh';
import { ancestorsOf, isCanonical } from './path.ts';
import { newBoundary } from './records.ts';
import { obstacleOnTheWay, obstacleTo } from './refusals.ts';
import { reading } from './scripts.ts';
import { type Node, readSurvey, type Survey } from './survey.ts';
import { goalOn, isToGo, looksThrough, needsDigest } from './wishes.ts';

const NAMES_SHOWN = 3;

/** Each key comes with its ancestors, so that missing parents cost no further round trip. */
export const observe: Observer = {
  script(request) {
    const { paths, inside } = scopeOf(request);
    const args = paths.map((path) => {
      const wanted = goalOn(request, path);
      const follow = inside.has(path) || !wanted || looksThrough(wanted) || request.inputs(path).never_replace;
      return `${follow ? 'f' : ''}${needsDigest(wanted) ? 'h' : ''}${isToGo(wanted) ? 'l' : ''}:${path}`;
    });
    const env = { boundary: newBoundary(), carriage_return: '\r' };
    return { text: reading(observeText), args, env, concurrent: true };
  },

  *parse(output, request) {
    const survey = readSurvey(output);
    const { paths, inside } = scopeOf(request);
    for (const key of request.keys) {
      if (!isCanonical(key)) yield [key, new Unknown('it is not an absolute path in its plain form')];
    }
    for (const path of paths) {
      const seen = describe(path, survey, request, inside.get(path) ?? []);
      const obstacle = obstacleOnTheWay(path, survey, request) ?? obstacleTo(path, seen, survey, request);
      yield [path, obstacle === undefined ? seen : new Unknown(obstacle)];
    }
  },
};

/** The keys and their ancestors, and the keys that each ancestor has beneath it. */
function scopeOf(request: ObserveRequest): { paths: string[]; inside: Map<string, string[]> } {
  const keys = request.keys.filter(isCanonical);
  const inside = new Map<string, string[]>();
  for (const key of keys) for (const ancestor of ancestorsOf(key)) entry(inside, ancestor, () => []).push(key);
  return { paths: [...new Set([...inside.keys(), ...keys])], inside };
}

function describe(path: string, survey: Survey, request: ObserveRequest, inside: readonly string[]): Resource {
  const node = survey.nodes.get(path);
  if (!node) return ABSENT;
  const wanted = goalOn(request, path);
  const resolved = looksThrough(wanted) ? survey.resolved.get(path) : undefined;
  const referent = resolved === undefined ? undefined : survey.nodes.get(resolved);
  if (resolved !== undefined && referent && (wanted?.type ?? referent.type) === referent.type) {
    return { ...fieldsOf(referent, survey.digests.get(resolved)), resolved };
  }
  // What reads or watches a link is after the content behind it.
  if (!wanted) return fieldsOf(node, survey.digests.get(survey.resolved.get(path) ?? path));
  const listing = survey.listings.get(path);
  // One that was hashed only for a link to it would seem to lose its content with that link.
  const digest = needsDigest(wanted) || node.permissions & 0o6000 ? survey.digests.get(path) : undefined;
  return { ...fieldsOf(node, digest), ...(listing && contentsOf(path, listing, request, inside)) };
}

function fieldsOf({ type, owner, group, uid, gid, permissions, target }: Node, content?: string): Resource {
  const mode = modeText(permissions);
  const common = { exists: true, type, owner, group, uid, gid, ...(content && { content }) } satisfies FileState;
  return target === undefined ? { ...common, mode } : { ...common, target };
}

/** Splits a directory that is to go into what has a goal, which must go first, and the rest. */
function contentsOf(
  path: string,
  names: readonly string[],
  request: ObserveRequest,
  inside: readonly string[],
): Fields {
  const declared = (key: string): boolean => goalOn(request, key) !== undefined;
  const present = (key: string): boolean => goalOn(request, key)?.exists === true;
  const children = names.map((name) => `${path}/${name}`);
  const childTowards = (key: string): string => `${path}/${key.slice(path.length + 1).split('/')[0]}`;
  const beneath = inside.filter(declared).map((key) => (present(key) ? childTowards(key) : key));
  const others = names.filter((name) => !declared(`${path}/${name}`));
  const more = others.length > NAMES_SHOWN ? ` and ${others.length - NAMES_SHOWN} more` : '';
  return {
    entries: [...new Set([...children.filter(declared), ...beneath])].sort(),
    ...(others.length > 0 && { holds: others.slice(0, NAMES_SHOWN).join(', ') + more }),
  };
}
