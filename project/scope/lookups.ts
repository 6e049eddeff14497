import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { controller, resolveFile } from '../controller.ts';
import { fail, TemplateError, unsupported } from '../jinja/errors.ts';
import { flatten } from '../jinja/filters/structures.ts';
import { isTainted, LIMITS, limitError, shown } from '../jinja/meter.ts';
import { define } from '../jinja/python/functions.ts';
import { glob } from '../jinja/python/paths.ts';
import { described, str } from '../jinja/python/print.ts';
import { stripEnd, stripStart } from '../jinja/python/text.ts';
import {
  asMapping,
  asText,
  defined,
  dictOf,
  isMapping,
  itemsOf,
  type Named,
  type Py,
  truthy,
  Undefined,
} from '../jinja/python/types.ts';
import { Pattern } from '../jinja/regex/pattern.ts';
import { changeDialect, FILE_DIALECT } from '../jinja/syntax/index.ts';
import { statOf } from '../paths.ts';
import { shortName } from '../plugins.ts';
import { requireFile } from './files.ts';
import type { Resolver } from './resolver.ts';

const COMMAND_SECONDS = 60;
const DELIMITERS = ['variable', 'block', 'comment'].flatMap((kind) => [`${kind}_start_string`, `${kind}_end_string`]);

interface Lookup {
  /** As `define` takes them. */
  readonly options: string;
  run(resolver: Resolver, terms: readonly Py[], ...options: Py[]): Py[];
}

/** A lookup that gives one result for each of its terms, which are strings. */
function each(options: string, run: (resolver: Resolver, term: string, ...options: Py[]) => Py): Lookup {
  return { options, run: (resolver, terms, ...given) => terms.map((term) => run(resolver, asText(term), ...given)) };
}

const LOOKUPS: ReadonlyMap<string, Lookup> = new Map(
  Object.entries<Lookup>({
    env: each('default?', (_, term, fallback = '') => {
      const name = term.trim().split(/\s/)[0] ?? '';
      const read = (): string | null => (Object.hasOwn(process.env, name) ? (process.env[name] ?? '') : null);
      return controller().ask(['env', name], read) ?? fallback;
    }),
    file: each('lstrip? rstrip?', (resolver, name, lstrip = false, rstrip = true) => {
      const { text } = requireFile(resolver.session, name, resolver.folders('files'));
      const started = truthy(lstrip) ? stripStart(text) : text;
      return truthy(rstrip) ? stripEnd(started) : started;
    }),
    unvault: each('', (resolver, name) => requireFile(resolver.session, name, resolver.folders('files')).text),
    vars: each('default?', (resolver, name, fallback?: Py) => {
      const value = resolver.get(name);
      if (value !== undefined) return value;
      return fallback === undefined
        ? Undefined.among(`${described(name)} is undefined.`, name, () => resolver.keys())
        : fallback;
    }),
    varnames: {
      options: '',
      run: (resolver, terms) => {
        const names = [...resolver.asMapping().keys()].map(String);
        return terms.flatMap((term) => names.filter((name) => Pattern.compile(asText(term)).find(name, 'search')));
      },
    },
    template: each(
      ['template_vars', 'convert_data', 'jinja2_native', 'trim_blocks', ...DELIMITERS, ''].join('? ').trim(),
      renderFile,
    ),
    pipe: each('', runCommand),
    lines: {
      options: '',
      run: (resolver, terms) => terms.flatMap((term) => runCommand(resolver, asText(term)).match(/.+|^(?=\n)/gm) ?? []),
    },
    fileglob: { options: '', run: (resolver, terms) => terms.flatMap((term) => filesMatching(resolver, asText(term))) },
    first_found: { options: 'files? paths? skip?', run: firstFound },
    inventory_hostnames: { options: '', run: hostNames },
    dict: {
      options: '',
      run: (_, terms) => terms.flatMap((term) => [...asMapping(term)].map(([key, value]) => dictOf({ key, value }))),
    },
    items: { options: '', run: (_, terms) => flatten(terms, 1, false) },
    list: { options: '', run: (_, terms) => [...terms] },
  }),
);

export function isLookup(name: string): boolean {
  return LOOKUPS.has(shortName(name));
}

/** Ansible's `lookup(name, terms..., options)`. What it gives is data, and never rendered. */
export function lookup(resolver: Resolver, [first = null, ...terms]: readonly Py[], named: Named): Py {
  const name = shortName(asText(first));
  const hint = (): string =>
    didYouMean(name, LOOKUPS.keys()) ?? `The lookups are ${[...LOOKUPS.keys()].sort().join(', ')}.`;
  const { options, run } = LOOKUPS.get(name) ?? unsupported(`The lookup ${described(name)}`, hint());
  const rest = new Map([...named].filter(([key]) => key !== 'wantlist' && key !== 'errors'));
  const wantsList = truthy(named.get('wantlist') ?? false);
  resolver.session.stopIfSpeculating();
  try {
    const results = itemsOf(define(options, (...given) => run(resolver, terms, ...given))([], rest, name));
    if (wantsList || results.length === 0) return [...results];
    if (results.length === 1) return results[0] ?? null;
    return results.every((result) => typeof defined(result) === 'string') ? results.join(',') : [...results];
  } catch (error) {
    const lenient = named.get('errors') === 'ignore' || named.get('errors') === 'warn';
    const ordinary =
      error instanceof TemplateError && (error.kind === 'template_error' || error.kind === 'missing_file');
    if (lenient && ordinary) return wantsList ? [] : null;
    throw error;
  }
}

function renderFile(resolver: Resolver, name: string, ...options: Py[]): Py {
  const [variables = new Map(), , , trim = true, ...delimiters] = options;
  const changes = DELIMITERS.flatMap((key, index) => {
    const delimiter = delimiters[index];
    return delimiter === undefined ? [] : [[key, asText(delimiter) || fail('A delimiter is empty.')]];
  });
  const dialect = changeDialect(FILE_DIALECT, { ...Object.fromEntries(changes), trim_blocks: truthy(trim) });
  const given = new Map([...asMapping(variables)].map(([key, value]) => [str(key), value]));
  return resolver.renderFile(requireFile(resolver.session, name, resolver.folders('templates')), name, dialect, given);
}

function runCommand(resolver: Resolver, command: string): string {
  if (command.includes('\0')) fail('The command holds a zero byte.');
  return controller().ask(['pipe', command], () => commandOutput(resolver, command));
}

/** A command runs once in a run. It travels in the environment, since it may hold a secret. */
function commandOutput({ session }: Resolver, command: string): string {
  return entry(session.memory.commands, command, () => {
    const { status, stdout, stderr, error } = spawnSync('sh', ['-c', 'eval "unset ORDAIN_COMMAND; $ORDAIN_COMMAND"'], {
      cwd: session.options.root,
      env: { ...process.env, ORDAIN_COMMAND: command },
      input: '',
      encoding: 'utf8',
      timeout: COMMAND_SECONDS * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: LIMITS.characters,
    });
    const what = `The command ${described(command)}`;
    if (error && 'code' in error && (error.code === 'ETIMEDOUT' || error.code === 'ENOBUFS')) {
      throw limitError(`${what} runs past the limit of ${COMMAND_SECONDS} seconds, or prints too much.`);
    }
    if (status === 0) return stripEnd(stdout);
    const said = isTainted() ? '' : shown((stderr ?? '').trim());
    return fail(`${what} fails${status === null ? '' : ` with status ${status}`}${said ? `: ${said}` : '.'}`);
  });
}

function filesMatching(resolver: Resolver, pattern: string): string[] {
  const patterns = resolver.folders('files').map((folder) => resolve(controller().there(folder), pattern));
  const matches = (): string[] => patterns.map((each) => glob(each)).find((found) => found.length > 0) ?? [];
  return controller().ask(['fileglob', ...patterns], matches);
}

function firstFound(resolver: Resolver, terms: readonly Py[], files: Py = [], paths: Py = [], skip: Py = false): Py[] {
  const names = (value: Py, separators: RegExp): string[] =>
    flatten([value], null, true).flatMap((name) => asText(name).split(separators));
  let mayBeMissing = truthy(skip);
  const candidates = flatten(terms.length > 0 ? terms : [files], null, true).flatMap((term) => {
    const settings = isMapping(term) ? term : dictOf({ files: term });
    mayBeMissing ||= truthy(settings.get('skip') ?? false);
    const folders = names(settings.get('paths') ?? paths, /[,:;]/);
    const wanted = names(settings.get('files') ?? files, /[,;]/);
    return folders.length > 0 ? folders.flatMap((folder) => wanted.map((name) => `${folder}/${name}`)) : wanted;
  });
  for (const name of candidates) {
    for (const folder of resolver.folders('files')) {
      const path = resolveFile(folder, name);
      if (!statOf(path)) continue;
      controller().used(path, 'name');
      return [controller().there(path)];
    }
  }
  return mayBeMissing ? [] : fail(`None of these files exists: ${described(candidates)}.`);
}

function hostNames({ session }: Resolver, terms: readonly Py[]): Py[] {
  const pattern = flatten(terms, null, true).map(asText).join(',');
  try {
    return controller().ask(['hosts', pattern], () =>
      session.options.inventory.select(pattern).map(({ name }) => name),
    );
  } catch (error) {
    if (error instanceof InputError) return fail(shown(error.message));
    throw error;
  }
}
