import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { diffLines } from 'diff';

/** By path, `package NAME` or `unit NAME`. */
export type Fingerprint = ReadonlyMap<string, Entry>;

interface Entry {
  readonly summary: string;
  /** Undefined where the bytes are those of the built tree, whose copy is at `built`. */
  readonly content?: Buffer;
  readonly built?: string;
}

interface Host {
  sh(script: string, ...args: string[]): string;
  /** Its root, as the controller reaches it. */
  readonly root: string;
  /** The built tree's layers, topmost first. */
  readonly layers: readonly string[];
  /** Any other host has no tools to ask, and is compared by its files alone. */
  readonly isDebian: boolean;
}

/** What changes by itself, Ordain's own state, and the databases that are compared by query instead. */
const LEFT_OUT = [
  ...['/proc', '/sys', '/dev', '/run', '/tmp/systemd-private-*', '/var/tmp/systemd-private-*', '/var/www'],
  ...['/var/log', '/var/cache', '/etc/ld.so.cache', '/var/lib/systemd/random-seed', '/var/lib/sudo'],
  ...['/var/lib/ordain', '/home/*/.local/state/ordain', '/var/lib/dpkg', '/var/lib/apt', '/etc/.pwd.lock'],
  ...['/var/lib/rpm', '/var/lib/dnf'],
  ...['passwd', 'shadow', 'group', 'gshadow', 'subuid', 'subgid'].map((name) => `/etc/${name}-`),
];

const LIST_FILES = `cd "$1" && find . \\( ${LEFT_OUT.map((path) => `-path '.${path}'`).join(' -o ')} \\) -prune \
  -o -printf '/%P\\0%C@\\0%y %m %U:%G %l\\0'`;

const LIST_REST = `
dpkg-query -W -f 'package \${binary:Package}\t\${Version} \${Status}\n'
apt-mark showauto | sed 's/.*/auto &\tautomatic/'
[ ! -e /etc/rpm/macros ] || rpm -qa --qf 'rpm %{NEVRA}\tinstalled\n'
[ ! -e /etc/rpm/macros ] || dnf -q --disablerepo='*' --disableexcludes=all repoquery --installed --qf '%{name} %{reason}' |
  sed -n 's/\\(.*\\) .*dependency$/auto \\1\tautomatic/p'
[ ! -d /run/systemd/system ] || systemctl list-units --plain --no-legend --type=service,socket,timer |
  awk '$1 !~ /^(user|systemd-|dbus|getty)/ { print "unit " $1 "\t" $3 }'`;

const LARGEST_SHOWN = 1 << 16;

export function takeFingerprint(host: Host): Fingerprint {
  const entries = new Map<string, Entry>();
  const builtAt = statSync(`${host.layers[0]}/..`).mtimeMs / 1000;
  const touched: string[] = [];
  const listing = host.isDebian
    ? host.sh(LIST_FILES, '/')
    : execFileSync('sh', ['-c', LIST_FILES, 'sh', host.root], { encoding: 'utf8' });
  const fields = listing.split('\0');
  for (let index = 0; index + 2 < fields.length; index += 3) {
    const [path = '', changedAt, summary = ''] = fields.slice(index, index + 3);
    const isTouched = Number(changedAt) > builtAt;
    if (isTouched) touched.push(path);
    entries.set(path, { summary: summary.trim(), ...(isTouched && summary[0] === 'f' && contentOf(path, host)) });
  }
  if (!host.isDebian) return entries;
  const attributes = host.sh('getfattr --absolute-names -h -d -m - -e hex -- "$@" 2>/dev/null || true', ...touched);
  for (const block of attributes.split('\n\n').filter(Boolean)) {
    const [heading = '', ...lines] = block.split('\n');
    entries.set(heading.replace('# file:', 'attributes of'), { summary: lines.sort().join(' ') });
  }
  for (const line of host.sh(LIST_REST).split('\n')) {
    const [name = '', summary = ''] = line.split('\t');
    entries.set(name, { summary });
  }
  return entries;
}

function contentOf(path: string, host: Host): Omit<Entry, 'summary'> {
  const bytes = readFileSync(host.root + path);
  const built = host.layers.map((layer) => layer + path).find((copy) => existsSync(copy) && statSync(copy).isFile());
  if (built && readFileSync(built).equals(bytes)) return {};
  const isShown = bytes.length <= LARGEST_SHOWN && !bytes.includes(0);
  return { built, content: isShown ? bytes : Buffer.from(createHash('sha256').update(bytes).digest('hex')) };
}

/** `+ NAME (…)` for what came, `- NAME (…)` for what went, and `~ NAME (…)` for what changed. */
export function difference(before: Fingerprint, after: Fingerprint): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    const [old, now] = [before.get(name), after.get(name)];
    if (!old || !now) return `${now ? '+' : '-'} ${name} (${(old ?? now)?.summary})`;
    const changes = [...(old.summary === now.summary ? [] : [`${old.summary} -> ${now.summary}`]), ...edits(old, now)];
    return changes.length > 0 ? `~ ${name} (${changes.join('; ')})` : [];
  });
}

function edits(old: Entry, now: Entry): string[] {
  if (old.content && now.content ? old.content.equals(now.content) : old.content === now.content) return [];
  const built = old.built ?? now.built;
  const text = ({ content }: Entry): string => (content ?? (built ? readFileSync(built) : '')).toString('latin1');
  return diffLines(text(old), text(now))
    .filter((part) => part.added || part.removed)
    .map((part) => `${part.added ? '+' : '-'}${JSON.stringify(part.value.slice(0, 300))}`);
}
