import { join } from 'node:path';
import { entry } from '../../core/collections.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import { controller, resolveFile } from '../controller.ts';
import { TemplateError } from '../jinja/errors.ts';
import type { TemplateText } from '../jinja/frame.ts';
import { isTainted, shown, taint } from '../jinja/meter.ts';
import { withoutTags } from '../jinja/syntax/index.ts';
import { namesIn, shownPath, statOf } from '../paths.ts';
import { decodeText, Lines, readBytes } from '../text.ts';
import type { Session } from './session.ts';

export interface TemplateFile extends TemplateText {
  readonly path: string;
  readonly secret: boolean;
}

/** Where Ansible looks: in each folder's `templates/` or `files/`, then in the folder itself. */
export function searchPath(folders: readonly string[], kind: 'templates' | 'files' | 'vars'): string[] {
  return [...new Set(folders.flatMap((folder) => [join(folder, kind), folder]))];
}

export function findFile(session: Session, name: string, folders: readonly string[]): TemplateFile | undefined {
  for (const folder of folders) {
    const path = resolveFile(folder, name);
    const file = entry(session.memory.files, path, () => readFile(session, path));
    if (!file) continue;
    controller().used(path, 'content');
    if (file.secret) taint();
    return file;
  }
  return undefined;
}

export function requireFile(session: Session, name: string, folders: readonly string[]): TemplateFile {
  const file = findFile(session, name, folders);
  if (file) return file;
  const near = isTainted() ? undefined : didYouMean(name, folders.flatMap(namesIn));
  const hint = near ?? `It was looked for in ${folders.map(shownPath).join(', ')}.`;
  throw new TemplateError(`There is no file "${shown(name)}".`, 'missing_file', hint);
}

function readFile({ options }: Session, path: string): TemplateFile | undefined {
  if (!statOf(path)?.isFile()) return undefined;
  const name = shownPath(path);
  const { bytes, secret } = options.vault?.readFile(name) ?? { bytes: readBytes(name), secret: false };
  const text = decodeText(bytes, name);
  if (!secret) options.secrets.publish(withoutTags(text));
  const lines = new Lines(text, name, secret);
  return { text, origin: (line) => lines.line(line), path, secret };
}
