import { dirname, join, relative } from 'node:path';
import { statOf } from '../paths.ts';

export type Format = 'role' | 'system' | 'project';

/** From the project's folder. */
export function schemaPath(format: Format): string {
  return join('.ordain', 'schemas', `${format}.json`);
}

/** The first line of a YAML file, by which the language server finds its schema in any editor. */
export function modeline(format: Format, file: string, root: string): string {
  return `# yaml-language-server: $schema=${relative(dirname(file), join(root, schemaPath(format)))}\n`;
}

/** The same, or nothing in a project that has no schemas. */
export function modelineFor(format: Format, file: string, root: string): string {
  return statOf(join(root, schemaPath(format))) ? modeline(format, file, root) : '';
}
