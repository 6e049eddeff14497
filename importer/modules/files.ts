import { isDict, isValueList } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { failWhere } from '../failures.ts';
import { braced, isTemplated, literalFlag, loneExpression, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { assignReading, takeExistence } from '../results.ts';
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
import { declareParents, forNewFolder } from './parents.ts';
import { copyFolder, recursive } from './trees.ts';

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
      ? braced(`omit if ${call.unlessOmitted('force', 'false')} | bool else '${spared}'`)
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
  copyFolder(call, name, path);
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
