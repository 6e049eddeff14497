import { filterEntries } from '../../core/collections.ts';
import { digestOf } from '../../core/contents.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalRequest, isPinned, REQUEST, shown } from '../download/request.ts';
import { canonicalAttributes, folderPath, inWords } from '../tree/contracts.ts';
import { checkPatterns } from '../tree/patterns.ts';

const OPTIONS = ['strip_components', 'include', 'exclude', 'preserve', 'outside_links', 'as_packed'];

/** Its key is its folder, and then its name where `path` gives the folder: several may share one. */
export function normalize({ key: name, fields }: Declared): Declared {
  if (fields.path === undefined && !name.startsWith('/')) {
    throw new GoalError(`Nothing says where ${JSON.stringify(name)} is unpacked.`, {
      hint: 'Give the folder as `path`, or as the key.',
    });
  }
  const path = fields.path === undefined ? folderPath(name) : folderPath(String(fields.path), 'path');
  const key = fields.path === undefined || name === path ? path : `${path}//${name}`;
  if (fields.exists === false) return { key, fields: { exists: false, path } };
  for (const field of ['unpacked', 'sha256'].filter((derived) => derived in fields)) {
    throw new GoalError(`Ordain fills \`${field}\` in.`, { field, hint: 'To verify a download, give `checksum`.' });
  }
  for (const field of ['include', 'exclude', 'preserve']) checkPatterns(field, fields[field]);
  const { origin, ...source } = sourceOf(fields);
  const given = canonicalAttributes(fields);
  const options = Object.fromEntries(OPTIONS.map((option) => [option, fields[option] || false]));
  const unpacked = [origin, ...inWords({ ...options, ...given })].join(', ');
  return { key, fields: { content: null, archives: [], ...fields, ...source, ...given, path, unpacked } };
}

/** The fields that say where the archive comes from, and that in words as `origin`. */
function sourceOf(fields: Fields): Fields {
  const { content, from, url } = fields;
  if ([content, from, url].filter((given) => given !== undefined).length !== 1) {
    throw new GoalError('An archive needs one of `source`, `from` and `url`.', {
      hint: "`source` is a file of the role's, `from` is a file on the host, and `url` is downloaded by the host.",
    });
  }
  if (url !== undefined) {
    const request = canonicalRequest(fields);
    const tag = digestOf(`${request.url} ${request.checksum}`).slice(0, 8);
    const origin = isPinned(request.checksum) ? request.checksum : `${shown(request.url)} (${tag})`;
    return { ...request, origin };
  }
  const [stray] = Object.keys(filterEntries(fields, (field) => field in REQUEST));
  if (stray) throw new GoalError(`\`${stray}\` goes with \`url\`.`, { field: stray });
  if (from === undefined) return { origin: "the role's archive" };
  const path = folderPath(String(from), 'from');
  return { from: path, origin: path, archives: [`download:${path}`, `file:${path}`] };
}
