import { basename } from 'node:path';
import { isDict, isValueList } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { failWhere } from '../failures.ts';
import { braced, literalFlag, loneExpression, operand } from '../jinja.ts';
import { assignReading, takeExistence } from '../results.ts';
import { attributesOf, destinationOf, isGiven, LABELS, modeOf, pathOf, sourceOf, validationOf } from './attributes.ts';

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
    file: () => call.goal('file', path, { exists: true, ...attributesOf(call) }),
    touch: () => call.goal('file', path, { type: 'file', ...attributesOf(call) }),
    directory: () =>
      call.either(
        'recurse',
        false,
        () =>
          call.goal('directory_tree', path, {
            ...attributesOf(call, true, true),
            directory_mode: modeOf(call, 'mode', true, true),
          }),
        () => call.goal('file', path, { type: 'directory', ...attributesOf(call, true) }),
      ),
    ...(call.get('src') !== undefined && { link: () => link(call, path) }),
  });
}

/** Unless it is told not to follow, Ansible gives the attributes to what the link leads to. */
function link(call: Call, path: string): void {
  const target = call.required('src');
  const { mode, ...owners } = attributesOf(call);
  const follows = literalFlag(call.get('follow')) ?? true;
  call.goal('file', path, { target, ...(!follows && owners) });
  if (!follows || !isGiven({ mode, ...owners })) return;
  const resolved = (): string =>
    braced(`[${operand(call.expression(PATH))} | dirname, ${call.expression('src')}] | path_join | normpath`);
  call.goal('file', target.startsWith('/') ? target : resolved(), { ...owners, mode });
}

function copy(call: Call): void {
  call.only('force|thirsty', true);
  call.only('decrypt', true);
  call.ignore('follow|local_follow|checksum|directory_mode');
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
    call.goal('file', pathOf(call, 'dest'), { content: text, ...attributesOf(call), ...validationOf(call) });
    return;
  }
  const { name, isFolder } = sourceOf(call, 'files');
  const src = call.required('src');
  if (!isFolder) {
    call.goal('file', destinationOf(call, src), { source: name, ...attributesOf(call), ...validationOf(call) });
    return;
  }
  const dest = pathOf(call, 'dest').replace(/(?<=.)\/$/, '');
  const { mode = '0644', ...owners } = attributesOf(call, false, true);
  const modes = { mode, directory_mode: modeOf(call, 'directory_mode', true, true) };
  call.goal('directory_tree', src.endsWith('/') ? dest : `${dest}/${basename(src)}`, {
    source: name,
    ...owners,
    ...modes,
  });
}

function template(call: Call): void {
  call.only('force', true);
  call.only('trim_blocks', true);
  call.only('lstrip_blocks', false);
  call.only('newline_sequence', '\n', '\\n');
  call.only('output_encoding', 'utf-8');
  call.ignore('follow');
  const { name } = sourceOf(call, 'templates');
  call.goal('file', destinationOf(call, call.required('src')), {
    template: name,
    ...attributesOf(call),
    ...validationOf(call),
  });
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
