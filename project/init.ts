import { basename, join, resolve } from 'node:path';
import { PROJECT_FILE } from './config.ts';
import { modeline } from './editor/places.ts';
import { createFile } from './files.ts';
import { readAnsibleConfig } from './inventory/index.ts';
import { isFolder, namesIn, roleFileIn, statOf } from './paths.ts';

export interface InitResult {
  /** The files that were made, relative to the project. */
  readonly written: readonly string[];
  /** The files that were there already, and are left as they were. */
  readonly kept: readonly string[];
  /** Lines that say what to do next. */
  readonly advice: readonly string[];
}

const INVENTORY_NAME = /^(inventory|inventories|hosts)(\.(ini|ya?ml|json))?$/;
const NEW_INVENTORY = 'hosts.ini';
const STARTER = 'hello';

const STARTER_INVENTORY = `# An ordinary Ansible inventory. Replace this machine with your own hosts.
localhost ansible_connection=local
`;

const STARTER_ROLE = `name: ${STARTER}
params:
  greeting: {type: string, default: Hello}
  path: {type: string, default: /tmp/ordain-hello.txt}
state:
  file:
    "{{ path }}":
      content: "{{ greeting }} from {{ inventory_hostname }}\\n"
      mode: "0644"
`;

/** Makes `directory` a project, beside whatever it holds. No file is overwritten, and no role is assigned. */
export function initProject(directory: string): InitResult {
  const root = resolve(directory);
  const isProject = statOf(join(root, PROJECT_FILE)) !== undefined;
  const configured = readAnsibleConfig(root).inventory.length > 0;
  const found = configured ? undefined : namesIn(root).find((name) => INVENTORY_NAME.test(name));
  const environments = found ? environmentsIn(root, found) : [];
  const inventory = configured ? undefined : (environments[0] ?? found ?? NEW_INVENTORY);

  const files = new Map([
    [PROJECT_FILE, modeline('project', join(root, PROJECT_FILE), root) + projectText(root, inventory)],
  ]);
  if (!isProject && !configured && !found) files.set(NEW_INVENTORY, STARTER_INVENTORY);
  const starter = join('roles', STARTER);
  const role = join(starter, basename(roleFileIn(join(root, starter)) ?? 'role.yaml'));
  files.set(role, modeline('role', join(root, role), root) + STARTER_ROLE);
  const written = [...files].filter(([name, text]) => createFile(join(root, name), text)).map(([name]) => name);
  const kept = [...files.keys(), ...(found ? [found] : [])].filter((name) => !written.includes(name));
  const choice = `${PROJECT_FILE} names the inventory ${inventory}; choose another with -i.`;
  return {
    written,
    kept,
    advice: [
      ...(environments.length > 1 && !isProject ? [choice, ''] : []),
      `To give the role ${STARTER} to every host, add this to ${varsFileIn(root)}:`,
      '',
      '  ordain_roles:',
      `    ${STARTER}: {greeting: Hello}`,
      '',
      'Then "ordain plan" shows what would change, and "ordain apply" changes it.',
    ],
  };
}

/** A folder that holds only folders, such as staging/ and production/, is several inventories and not one. */
function environmentsIn(root: string, name: string): string[] {
  const entries = namesIn(join(root, name)).map((entry) => join(name, entry));
  const isEnvironment = (entry: string): boolean => !entry.endsWith('_vars') && isFolder(join(root, entry));
  const isProduction = (entry: string): number => Number(/prod|live/i.test(entry));
  return entries.every(isEnvironment) ? entries.sort((a, b) => isProduction(a) - isProduction(b)) : [];
}

/** Of `all`, `all.yml` and `all.yaml`, Ansible reads only the first that there is. */
function varsFileIn(root: string): string {
  const all = join('group_vars', 'all');
  if (isFolder(join(root, all))) return join(all, 'ordain.yml');
  return ['', '.yml', '.yaml'].map((ending) => all + ending).find((name) => statOf(join(root, name))) ?? `${all}.yml`;
}

function projectText(root: string, inventory: string | undefined): string {
  const name =
    basename(root)
      .replace(/[^\p{L}\p{N}_.-]+/gu, '-')
      .replace(/^[.-]+/, '')
      .slice(0, 100) || 'project';
  const scalar = (text: string): string =>
    /^(?!(true|false|null)$)[a-z][\w./-]*$/.test(text) ? text : JSON.stringify(text);
  return [
    '# Hosts record their claims under this name, so keep it once roles are applied.',
    `name: ${scalar(name)}`,
    inventory === undefined
      ? "# The inventory is the one that Ansible's settings name."
      : `inventory: ${scalar(inventory)}`,
    '',
  ].join('\n');
}
