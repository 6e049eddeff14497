/** The name of a filter, a lookup or a connection, without the prefix of Ansible's own collections. */
export function shortName(name: string): string {
  return name.replace(/^ansible\.(builtin|legacy)\./, '');
}
