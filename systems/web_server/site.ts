import { elementsOf } from '../../core/conditions.ts';
import { type Composed, type Declared, GoalError, type Parts } from '../../core/definition.ts';
import { FLAG } from '../shared/contracts.ts';
import listensText from './listens.sh';

export type Site = { readonly key: string; readonly names: readonly string[]; readonly port: number } & (
  | { readonly root: string; readonly upstream?: undefined }
  | { readonly upstream: string; readonly root?: undefined }
);

export const STOCK_PORT = 80;
export const HEADER = '# Written by Ordain, which puts back any change.';
export const DEBIAN = '.os_family == "Debian"';
export const STOCK_SITE = {
  ...FLAG,
  default: true,
  description: "Leave the package's own site on port 80. It goes in any case for a site there that has no names.",
};

/** Throws `GoalError` for one that is incomplete, or that takes another's requests. Roles may each give a part of it. */
export function siteOf({ key, fields, all }: Composed): Site {
  const { root, upstream } = fields;
  const own = listenerOf({ key, fields });
  for (const other of all.map(listenerOf).filter((each) => each.key < key && each.port === own.port)) {
    const shared = own.names.find((name) => other.names.includes(name));
    if (shared === undefined && own.names.length + other.names.length > 0) continue;
    throw new GoalError(
      `The sites ${other.key} and ${key} both answer to ${shared ?? 'every name'} on port ${own.port}.`,
      {
        field: 'names',
        hint: 'Give them different `names`, or different ports.',
      },
    );
  }
  if (typeof root === 'string' && upstream === undefined) return { ...own, root };
  if (typeof upstream === 'string' && root === undefined) return { ...own, upstream };
  throw new GoalError(`The site ${key} needs one of \`root\` and \`upstream\`, and has ${root ? 'both' : 'neither'}.`);
}

export function isStockSiteInTheWay({ names, port }: Site, { settings }: Composed): boolean {
  return settings.stock_site === false || (port === STOCK_PORT && names.length === 0);
}

/** The server's package and service, and the proof that it has the site's port: a reload does not tell. */
export function serving(server: string, pidFile: string, { key, port }: Site, configuration: Parts['state']): Parts {
  return {
    state: {
      package: { [server]: 'present' },
      service: { [server]: { running: true, enabled: true, watch: [`file:/etc/${server}/*`], on_change: 'reload' } },
      ...configuration,
    },
    checks: {
      [`${server} listens on port ${port} for ${key}`]: {
        run: listensText,
        env: { port, pid_file: pidFile },
        within: '10s',
      },
    },
  };
}

function listenerOf({ key, fields }: Declared): Pick<Site, 'key' | 'names' | 'port'> {
  return { key, names: elementsOf(fields.names).map(String), port: Number(fields.port) };
}
