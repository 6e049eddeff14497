import { hostname, userInfo } from 'node:os';
import { controller } from '../controller.ts';
import { formatTime, wallTime } from '../jinja/python/calendar.ts';
import type { Named, Py } from '../jinja/python/types.ts';
import { statOf } from '../paths.ts';

const FIELDS: Readonly<Record<string, string>> = {
  '{{': '{',
  '}}': '}',
  '{file}': '{{ template_path }}',
  '{host}': '{{ template_host }}',
  '{uid}': '{{ template_uid }}',
};

/** What Ansible tells a template about its own file. `name` is the path as it was asked for. */
export function templateVariables(path: string, name: string): Named {
  const fullPath = controller().there(path);
  const owner = (): string | number => {
    const uid = statOf(path)?.uid ?? 0;
    return nameOfUser(uid) ?? uid;
  };
  return new Map<string, Py>([
    ['template_path', name],
    ['template_fullpath', fullPath],
    ['template_host', controller().ask(['hostname'], hostname)],
    ['template_uid', controller().ask(['owner', fullPath], owner)],
  ]);
}

/** `ansible_managed` of `ansible.cfg` as a template: Python formats it, and then writes the file's time into it. */
export function managedTemplate(setting: string, path: string): string {
  const text = setting.replace(/\{\{|\}\}|\{\w+\}/g, (field) => FIELDS[field] ?? field);
  return controller().ask(['managed', path], () => formatTime(wallTime(statOf(path)?.mtimeMs ?? 0, false), text));
}

/** Node can name no account but its own. */
function nameOfUser(uid: number): string | undefined {
  if (uid === 0) return 'root';
  try {
    return uid === process.getuid?.() ? userInfo().username : undefined;
  } catch {
    return undefined;
  }
}
