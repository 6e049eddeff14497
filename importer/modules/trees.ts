// The tasks that reach all that is in a folder.
import { lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Call } from '../call.ts';
import { literalFlag } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { BEYOND_TREE } from '../supplied.ts';
import { attributesOf, isGiven, modeOf, pathOf } from './attributes.ts';
import { declareParents, forNewFolder } from './parents.ts';

/** `path` is where the folder lies in the source, if that is known. */
export function copyFolder(call: Call, name: string, path: string | undefined): void {
  const src = call.required('src');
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

export function recursive(call: Call, path: string): void {
  const attributes = attributesOf(call, true, true);
  call.goal('directory_tree', path, { ...attributes, directory_mode: attributes.mode });
  declareParents(call, path, { ...attributes, mode: forNewFolder(attributes.mode) });
  const follows = call.unlessOmitted('follow', 'true', call.get('follow') ?? true);
  const variables = { ...variablesFor(call, path, attributes), follow: `${follows} | bool | string` };
  call.limit(
    `${call.printedBy(BEYOND_TREE, variables)} | length > 0`,
    'a link or a mount leads out of the folder, to files that Ansible would change too',
  );
}
