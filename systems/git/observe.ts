import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { isCanonical } from '../file/path.ts';
import { decoded, newBoundary, readRecords } from '../file/records.ts';
import { settingsOf as readSettings } from '../shared/output.ts';
import { surveying } from '../tree/scripts.ts';
import { FUNCTIONS, settingsOf } from './scripts.ts';

const pathsIn = (request: ObserveRequest): string[] => request.keys.filter(isCanonical);

export const observe: Observer = {
  script: (request) => ({
    text: surveying(`${FUNCTIONS}\nobserve_all "$@"`),
    args: pathsIn(request).flatMap((path) => {
      const goal = { ...request.inputs(path), ...request.wanted(path) };
      return [path, String(goal.exists ? (goal.owner ?? '') : ''), settingsOf({ ...goal, path })];
    }),
    env: { boundary: newBoundary() },
  }),

  *parse(output, request) {
    const records = readRecords(output).slice(1);
    for (const [index, path] of pathsIn(request).entries()) {
      const [letter, text = ''] = (records[index] ?? []).map(decoded);
      const lines = text.split('\n').filter(Boolean);
      if (letter === 'x') yield [path, new Unknown(lines.slice(-6).join('; '))];
      if (letter === 'g') yield [path, describe(readSettings(lines), request.wanted(path), request.inputs(path))];
    }
  },
};

/** A checkout that is not at the wanted version is at `BRANCH@COMMIT`, and `+` if it has edits that `force` discards. */
function describe(seen: ReadonlyMap<string, string>, wanted: Fields | undefined, { force }: Fields): Observed {
  const [repository, commit, branch, edited] = ['repository', 'commit', 'branch', 'edited'].map((n) => seen.get(n));
  const isDirty = Boolean(force && edited);
  const isCurrent = seen.has('current') && !isDirty && !seen.has('partial');
  const changes = edited && `edits to ${edited}`;
  const commits = (count: string): string | false => seen.get(count) !== '0' && 'commits that its server lacks';
  return {
    repository: repository || null,
    version: isCurrent ? wanted?.version : `${branch}@${commit}${isDirty ? '+' : ''}`,
    commit,
    branch: branch || null,
    in_the_way: changes || commits('ahead') || null,
    holds: changes || commits('own') || (seen.has('shared') ? 'what other work trees share' : null),
  };
}
