import { lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDict, isValueList, type Value } from '../../project/values.ts';
import { applyMode } from '../../systems/tree/modes.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { failWhere } from '../failures.ts';
import { braced, isTemplated, literalFlag, literalText, loneExpression, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { assignReading, takeExistence } from '../results.ts';
import { BEYOND_TREE } from '../supplied.ts';
import {
  attributesAt,
  attributesOf,
  destinationOf,
  isGiven,
  LABELS,
  modeOf,
  pathOf,
  sourceOf,
  validationOf,
} from './attributes.ts';
import { declareParents } from './parents.ts';

const PATH = 'path|dest|name';
const STAT = `.file[$path] | if . then {exists: true, isdir: (.type == "directory"), isreg: (.type == "file"), islnk: (.type == "link"), lnk_target: .target, mode, uid, gid, pw_name: .owner, gr_name: .group, path: $path} else {exists: false} end`;

function file(call: Call): void {
  const path = pathOf(call, PATH);
  call.ignore(`force|follow|src|recurse|owner|group|mode|${LABELS}`);
  // A goal that holds already changes nothing, so it need not ask first.
  const state = call.get('state');
  if (state === 'absent') takeExistence(call, path, true);
  else if ((state === 'directory' || state === 'touch') && call.get('owner|group|mode') === undefined)
    takeExistence(call, path, false);
  call.only('modification_time', 'preserve');
  call.only('access_time', 'preserve');
  const fallback = literalFlag(call.get('recurse')) ? 'directory' : 'file';
  call.choose('state', fallback, {
    absent: () => call.goal('file', path, { exists: false }),
    file: () => call.goal('file', path, { exists: true, ...followed(call, path) }),
    touch: () => {
      if (call.keyword('notify') !== undefined && call.get('modification_time') === undefined)
        call.unsettled(
          'It notifies in every run, as it sets the time.',
          'Give the handler a "watch" on what it must take up.',
        );
      call.goal('file', path, { type: 'file', ...followed(call, path) });
    },
    directory: () => {
      const alone = (): void => directory(call, path);
      call.either(
        'recurse',
        false,
        call.get('owner|group|mode') === undefined ? alone : () => recursive(call, path),
        alone,
      );
    },
    ...(call.get('src') !== undefined && { link: () => link(call, path) }),
  });
}

function directory(call: Call, path: string): void {
  const attributes = followed(call, path, true);
  call.goal('file', path, { type: 'directory', never_replace: unlessRemoved(call, path, 'file'), ...attributes });
  declareParents(call, path, { ...attributes, mode: forNewFolder(modeOf(call, 'mode', true, true)) });
}

/** Attributes go to what a link leads to. */
function followed(call: Call, path: string, isFolderMode = false): Fields {
  const attributes = attributesAt(call, path, isFolderMode);
  if (isGiven(attributes) && literalFlag(call.get('follow') ?? true) !== true)
    call.limit(
      `query('.file[$path].type', path=${call.expression(PATH)}) == 'link'`,
      'the path is a link that is not to be followed',
    );
  return attributes;
}

function forNewFolder(mode: Value | undefined): Value | undefined {
  const clauses = literalText(mode);
  return clauses === undefined ? mode : (applyMode(clauses, 0o755, true) || 0o755).toString(8).padStart(4, '0');
}

/** Ansible replaces no file with a folder or a folder with a file, but an earlier task may have cleared the way. */
function unlessRemoved(call: Call, path: string, type: string): string | undefined {
  const isRemoved = call.frame.play.goals.some(
    ({ system, key, fields }) => system === 'file' && key === path && fields.exists === false,
  );
  return isRemoved ? undefined : type;
}

/** Unless it is told to follow, Ansible puts the file in the place of a link. */
function write(call: Call, path: string, content: Fields): void {
  const follows = call.get('follow') ?? false;
  const type = isTemplated(follows)
    ? call.derived('follow', (given) => `omit if ${given} | bool else 'file'`)
    : literalFlag(follows)
      ? undefined
      : 'file';
  const attributes = attributesAt(call, path);
  const spared = unlessRemoved(call, path, 'directory');
  call.goal('file', path, { ...content, ...attributes, ...validationOf(call), type, never_replace: spared });
  if (pathOf(call, 'dest|path').endsWith('/'))
    declareParents(call, path, { ...attributes, mode: modeOf(call, 'directory_mode', true) });
}

/** Unless it is told not to follow, Ansible gives the attributes to what the link leads to. */
function link(call: Call, path: string): void {
  const target = call.required('src');
  const { mode, ...owners } = attributesOf(call);
  const follows = literalFlag(call.get('follow')) ?? true;
  const spared = unlessRemoved(call, path, 'file');
  const force = call.get('force');
  const kept =
    spared && isTemplated(force)
      ? braced(`omit if ${operand(call.expression('force').replace(/\bomit\b/g, 'false'))} | bool else '${spared}'`)
      : literalFlag(force)
        ? undefined
        : spared;
  call.goal('file', path, { target, never_replace: kept, ...(!follows && owners) });
  if (!follows || !isGiven({ mode, ...owners })) return;
  const resolved = (): string =>
    braced(`[${operand(call.expression(PATH))} | dirname, ${call.expression('src')}] | path_join | normpath`);
  call.goal('file', target.startsWith('/') ? target : resolved(), { ...owners, mode });
}

function copy(call: Call): void {
  call.only('force|thirsty', true);
  call.only('decrypt', true);
  call.ignore('follow|local_follow|directory_mode');
  if (literalFlag(call.get('remote_src') ?? false) !== false) {
    throw new Unconvertible(
      'It copies a file that is on the host.',
      'Keep the file in the role, or write a command with a check.',
    );
  }
  const content = call.get('content');
  if (content !== undefined) {
    const values = call.knownValues(loneExpression(content) ?? '') ?? [content];
    const text = values.some((each) => isDict(each) || isValueList(each))
      ? call.derived('content', (given) => `${given} | to_json`)
      : values.some((each) => typeof each === 'number' || typeof each === 'boolean')
        ? call.printed('content')
        : call.text('content');
    write(call, pathOf(call, 'dest'), { content: text });
    return;
  }
  const { name, isFolder, path } = sourceOf(call, 'files');
  const src = call.required('src');
  if (!isFolder) {
    write(call, destinationOf(call, src), { source: name });
    return;
  }
  if (path && literalFlag(call.get('local_follow') ?? true) !== false && holdsLink(path)) {
    call.unsettled(
      'Its folder holds a link, which Ansible follows and Ordain copies as a link.',
      "Put what it leads to in its place, in the role's files/.",
    );
  }
  const dest = pathOf(call, 'dest').replace(/(?<=.)\/$/, '');
  copyTree(call, name, path, src.endsWith('/') ? dest : `${dest}/${basename(src)}`);
}

function holdsLink(folder: string): boolean {
  return readdirSync(folder, { recursive: true, withFileTypes: true }).some((each) => each.isSymbolicLink());
}

function holdsProgram(folder: string): boolean {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).some((name) => {
    const stats = lstatSync(join(folder, name));
    return stats.isFile() && (stats.mode & 0o100) !== 0;
  });
}

/** Without a mode, Ansible makes no file a program, and leaves its mode to a file that is there. A tree does only one of these. */
function unstatedMode(call: Call, folder: string | undefined, top: string): string | undefined {
  if (folder !== undefined && !holdsProgram(folder)) return undefined;
  const others = call.printedBy(`'find -H "$top" -type f ! -perm 644 | head -n 1'`, {
    top: call.expression('folder', top),
  });
  call.limit(`${others} | length > 0`, 'it gives no mode, and the folder has a file whose mode is not 0644');
  return '0644';
}

function copyTree(call: Call, source: string, folder: string | undefined, top: string): void {
  const { mode = unstatedMode(call, folder, top), ...owners } = attributesOf(call, false, true);
  const folderMode = modeOf(call, 'directory_mode', true, true);
  call.goal('directory_tree', top, { source, ...owners, mode, directory_mode: folderMode });
  const attributes = { ...owners, mode: forNewFolder(folderMode) };
  declareParents(call, top, attributes);
  if (!isGiven(attributes)) return;
  // Ansible gives them to the folder only if it makes it. A query of `file` would be judged after the change.
  const differs = `'find -H "$top" -prune ! "(" -type d \${owner:+-user "$owner"} \${group:+-group "$group"} \${mode:+-perm "$mode"} ")"'`;
  call.limit(
    `${call.printedBy(differs, variablesFor(call, top, attributes))} | length > 0`,
    'the folder is there with another owner or mode, which Ansible would leave',
  );
}

/** `top`, `owner`, `group` and `mode`, for a script that compares a folder with them. */
function variablesFor(call: Call, top: string, attributes: Fields): Record<string, string> {
  const given = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  call.bind('top_attributes', new Map(given));
  const env = Object.fromEntries(given.map(([name]) => [name, `top_attributes.${name} | default('')`]));
  return { top: call.expression('folder', top), owner: "''", group: "''", mode: "''", ...env };
}

function recursive(call: Call, path: string): void {
  const attributes = attributesOf(call, true, true);
  call.goal('directory_tree', path, { ...attributes, directory_mode: attributes.mode });
  declareParents(call, path, { ...attributes, mode: forNewFolder(attributes.mode) });
  const follows = operand(call.expression('follow', call.get('follow') ?? true).replace(/\bomit\b/g, 'true'));
  const variables = { ...variablesFor(call, path, attributes), follow: `${follows} | bool | string` };
  call.limit(
    `${call.printedBy(BEYOND_TREE, variables)} | length > 0`,
    'a link or a mount leads out of the folder, to files that Ansible would change too',
  );
}

function template(call: Call): void {
  call.only('force', true);
  call.only('trim_blocks', true);
  call.only('lstrip_blocks', false);
  call.only('newline_sequence', '\n', '\\n');
  call.only('output_encoding', 'utf-8');
  const { name } = sourceOf(call, 'templates');
  write(call, destinationOf(call, call.required('src')), { template: name });
}

function stat(call: Call): void {
  const register = call.task.written.get('register')?.value;
  const path = pathOf(call, PATH);
  call.only('follow', false);
  call.ignore('get_checksum|get_md5|get_mime|get_attributes|checksum_algorithm');
  if (typeof register !== 'string') {
    call.unneeded();
    return;
  }
  call.result = { kind: 'stat', position: call.position, path };
  assignReading(call, register, `dict(stat=query('${STAT}', path=${call.expression(PATH)}))`);
  failWhere(call);
}

export const FILES: Readonly<Record<string, Converter>> = { file, copy, template, stat };
