import { basename, dirname, join, resolve } from 'node:path';
import type { Systems } from '../core/system.ts';
import type { Inventory } from './inventory/model.ts';
import type { ProjectOptions } from './load.ts';
import { moduleLoader, TYPESCRIPT_FILE } from './modules.ts';
import type { Package } from './packages.ts';
import { namesIn, ROLE_FILE_NAMES, roleFileIn } from './paths.ts';
import { ContentStore } from './roles/contents.ts';
import type { Setting } from './roles/declare.ts';
import { Library } from './roles/library.ts';
import { createScope } from './scope/index.ts';
import { straySystemFiles, systemFiles, withSiblings } from './systems.ts';
import type { Workspace } from './workspace.ts';

type SettingOptions = Pick<ProjectOptions, 'user' | 'withoutRoles' | 'cwd' | 'systemFiles'>;

/** Finds the roles and the systems that a project or a role file may use, and loads the systems. */
export async function settingOf(
  workspace: Workspace<Inventory>,
  systemsIn: (paths: readonly string[]) => Promise<Systems>,
  packages: readonly Package[],
  { user, withoutRoles = false, cwd = '.', systemFiles: named = [] }: SettingOptions,
): Promise<Setting> {
  const { project, roleFile, root, inventory, vault, secrets } = workspace;
  const collection = roleFile && collectionOf(roleFile);
  // The folders that may hold `roles/` and `systems/`, the nearest to the role file first.
  const nearby = [roleFile && dirname(roleFile), collection && dirname(collection), project?.root];
  const homes = [...new Set(nearby)].filter((home) => home !== undefined);
  const folders = homes.map((home) => join(home, 'roles'));
  const rolesIn = (folder: string): string[] =>
    namesIn(folder)
      .map((name) => join(folder, name))
      .filter(roleFileIn);
  const shared = packages.map((each) => join(each.root, 'roles'));
  const roles = [...folders, ...shared].flatMap(rolesIn);
  // The last implementation that suits a host wins, so the project's own come last.
  const packaged = packages.flatMap((each) => [each.root, ...rolesIn(join(each.root, 'roles'))]);
  const found = homes.length > 0 ? systemFiles([...packaged, ...homes, ...roles]) : straySystemFiles(root);
  const extra = named.flatMap((path) => withSiblings(resolve(cwd, path)));
  const systems = await systemsIn([...new Set([...found, ...extra])]);
  for (const name of [...systems.keys(), ...roles.map((folder) => basename(folder))]) secrets.publish(name);
  const context = { systems, secrets, root, store: new ContentStore(secrets, vault) };
  const hasCode = [roleFile, ...roles.map(roleFileIn)].some((path) => TYPESCRIPT_FILE.test(path ?? ''));
  const library = new Library(folders, context, vault, shared, hasCode ? await moduleLoader() : undefined);
  return {
    context,
    inventory,
    library,
    withoutRoles,
    fileRole: roleFile ? library.add(roleFile, collection && basename(dirname(roleFile))) : undefined,
    scopeOf: (host, outlook) => createScope({ host, inventory, outlook, secrets, root, vault, user }),
  };
}

/** The `roles` folder, for a file that is `roles/NAME/role.yaml`. */
function collectionOf(roleFile: string): string | undefined {
  const folder = dirname(dirname(roleFile));
  return ROLE_FILE_NAMES.includes(basename(roleFile)) && basename(folder) === 'roles' ? folder : undefined;
}
