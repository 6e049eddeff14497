import type { Py } from '../jinja/python/types.ts';
import { isLookup, lookup } from '../scope/lookups.ts';
import type { Resolver } from '../scope/resolver.ts';
import type { Surveyed } from './expressions.ts';
import { attempt, fileNamesIn, inFolders, type Outcome, oneOf, readAll, shapesOf } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import { exactText, patternOf, refuse, Undecided } from './undecided.ts';

const FOLDERS = new Map<string, 'files' | 'templates'>([
  ['file', 'files'],
  ['unvault', 'files'],
  ['template', 'templates'],
]);
/** Those that only rearrange what they are given. */
const PURE = new Set(['dict', 'items', 'list', 'varnames']);

/** Runs a lookup with every term that the host may give it. `whole` is how running it as written has ended. */
export function surveyLookup(args: Surveyed, whole: Undecided, resolver: Resolver, privacy: Privacy): Undecided {
  const [first = null, ...terms] = args.positional;
  const name = typeof first === 'string' && isLookup(first) ? first.slice(first.lastIndexOf('.') + 1) : undefined;
  if (first instanceof Undecided && terms.length > 0) refuse(`The name of this lookup hangs on ${first.reason}.`);
  const options = [...args.named.values()].flatMap(readAll);
  if (name === undefined || PURE.has(name)) return Undecided.of([whole, first, ...terms.flatMap(readAll), ...options]);
  const run = (term: Py, named = new Map<string, Py>()): Outcome =>
    attempt(() => lookup(resolver, [name, term], named));
  if (name === 'first_found') {
    const files = terms.length > 0 ? terms : [args.named.get('files') ?? []];
    const given = inFolders(files.flatMap(fileNamesIn), fileNamesIn(args.named.get('paths') ?? []));
    const found = privacy.eachFile(given, resolver.folders('files'), (file) => run(file));
    return oneOf(found, given.flatMap(readAll));
  }
  const known = new Map([...args.named].filter((pair): pair is [string, Py] => readAll(pair[1]).length === 0));
  if ([...args.named.keys()].some((key) => !known.has(key) && key !== 'default'))
    refuse(`An option of this lookup hangs on ${Undecided.of(options).reason}.`, 'Read that within the template.');
  const folder = FOLDERS.get(name);
  const results = folder
    ? privacy.eachFile(terms, resolver.folders(folder), (file) => run(file, known))
    : terms.flatMap((term) =>
        privacy.picking(Undecided.of([term]), () =>
          possibleTerms(name, term, resolver).map((each) => oneOf([run(each, known)], [])),
        ),
      );
  return oneOf([...results, ...(known.has('default') ? [known.get('default') ?? null] : [])], [...terms, ...options]);
}

function possibleTerms(name: string, term: Outcome, resolver: Resolver): Py[] {
  if (!(term instanceof Undecided)) return [term];
  return shapesOf(term).flatMap((shape) => {
    const exact = exactText(shape);
    if (exact !== undefined) return [exact];
    if (name !== 'vars')
      refuse(`The lookup "${name}" runs on the controller, and what it is given hangs on ${term.reason}.`);
    if (shape.every((piece) => piece === null))
      refuse(`This may read any variable: its name hangs on ${term.reason}.`, 'Begin the name with fixed text.');
    const pattern = patternOf(shape);
    return [...resolver.asMapping().keys()].filter((each) => pattern.test(String(each)));
  });
}
