/** Where a repository's files are, with * for its name. */
export type Paths = { readonly definition: string; readonly key: string; readonly list?: string };

export const APT_PATHS: Paths = {
  definition: '/etc/apt/sources.list.d/*.sources',
  list: '/etc/apt/sources.list.d/*.list',
  key: '/etc/apt/keyrings/ordain-*.asc',
};

export const DNF_PATHS: Paths = { definition: '/etc/yum.repos.d/*.repo', key: '/etc/pki/rpm-gpg/ordain-*.asc' };

export function pathOf(pattern: string, name: unknown): string {
  return pattern.replace('*', () => String(name));
}

/** The files that a repository may have, under any manager. */
export function filesOf(name: string): string[] {
  return [APT_PATHS, DNF_PATHS].flatMap((paths) => Object.values(paths)).map((pattern) => pathOf(pattern, name));
}
