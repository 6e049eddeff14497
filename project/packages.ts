import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Problem } from '../core/diagnostics.ts';
import { type PackageUse, PROJECT_FILE, packagesListedIn } from './config.ts';
import { isPlanted, shownPath, statOf } from './paths.ts';

/** An installed npm package that holds `systems/` or `roles/`. */
export interface Package {
  readonly name: string;
  readonly root: string;
}

interface Packages {
  /** Each after those that it lists itself. */
  readonly found: readonly Package[];
  readonly problems: readonly Problem[];
}

/** Looks where npm installs, from the project's folder upwards. Nothing is fetched, and no package's code is run. */
export function findPackages(uses: readonly PackageUse[], root: string): Packages {
  const found: Package[] = [];
  const problems: Problem[] = [];
  const begun = new Set<string>();
  const visit = ({ name, source }: PackageUse, from: string): void => {
    const folder = installedAt(name, from);
    if (folder === undefined) {
      const hint = `Run "npm install", or add it with "npm install ${name}".`;
      problems.push({
        kind: 'missing_package',
        message: `The package ${name} is not installed.`,
        sources: [source],
        hint,
      });
    } else if (!begun.has(folder)) {
      begun.add(folder);
      for (const use of packagesListedIn(folder)) visit(use, folder);
      if (['systems', 'roles', PROJECT_FILE].some((part) => statOf(join(folder, part))))
        found.push({ name, root: folder });
      else {
        const message = `The package ${name} has neither systems/ nor roles/, in ${shownPath(folder)}.`;
        const hint = 'If it is yours, name those folders under "files" in its package.json.';
        problems.push({ kind: 'invalid_package', message, sources: [source], hint });
      }
    }
  };
  for (const use of uses) visit(use, root);
  return { found, problems };
}

/** Its real path, from which a package that pnpm or `npm link` installed finds its own dependencies. */
function installedAt(name: string, from: string): string | undefined {
  for (let folder = from; ; folder = dirname(folder)) {
    const modules = join(folder, 'node_modules');
    if (statOf(join(modules, name, 'package.json')) && !isPlanted(modules)) return realpathSync(join(modules, name));
    if (dirname(folder) === folder) return undefined;
  }
}
