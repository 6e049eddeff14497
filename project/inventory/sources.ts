import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { didYouMean, InputError, type Problem } from '../../core/diagnostics.ts';
import { isFolder, namesIn } from '../paths.ts';
import { isProgram } from '../programs.ts';
import { decodeText } from '../text.ts';
import { isDict, type Value } from '../values.ts';
import type { Vault } from '../vault/index.ts';
import { parseYaml, type YamlDocument } from '../yaml/index.ts';
import { parseAddress } from './address.ts';
import type { AnsibleConfig } from './config.ts';
import { inTheOpen, isEmpty, portAt } from './definitions.ts';
import { Problems } from './faults.ts';
import { filesUnder, YAML_EXTENSIONS } from './folders.ts';
import type { Graph } from './graph.ts';
import { readIni } from './ini.ts';
import { regexFrom } from './patterns.ts';
import type { Reading } from './reading.ts';
import { isListing, readListing, readScript } from './script.ts';
import { readYamlInventory } from './yaml.ts';

/** No line of an INI inventory begins like this. */
const YAML_LINE = /^[ \t]*(?:---|%YAML|\{|\[ *(?:["{]|$)|- |[^\s=#;]*[^\s=:]:(?:\s|$))/m;

const IGNORED_ENDINGS = '.pyc .pyo .swp .bak ~ .rpm .md .txt .rst .orig .cfg .retry'.split(' ');

export function isHostList(source: string): boolean {
  return source.includes(',') && !existsSync(source);
}

/** Reads every source into `graph`, each in the format that Ansible would pick. Returns the warnings. */
export function readSources(
  sources: readonly string[],
  graph: Graph,
  vault: Vault,
  config: AnsibleConfig,
  withoutScripts = false,
): Problem[] {
  const problems = new Problems();
  const warnings: Problem[] = [];
  const readingOf = (file: string): Reading => ({ file, secret: false, conceal: inTheOpen, graph, problems, warnings });
  for (const source of sources) {
    const read = (file: string): void =>
      problems.attempt(
        () => (isHostList(file) ? readHostList(readingOf(file)) : readFile(readingOf(file), vault)),
        () => ({ file, line: 1 }),
      );
    if (isHostList(source)) read(source);
    else
      for (const file of problems.attempt(
        () => filesOf(source, config),
        () => ({ file: source, line: 1 }),
      ) ?? [])
        if (!withoutScripts || !isProgram(file)) read(file);
  }
  problems.raise();
  return warnings;
}

function filesOf(source: string, { ignoredEndings = IGNORED_ENDINGS, ignoredPatterns }: AnsibleConfig): string[] {
  const refuse = (message: string, hint: string): InputError =>
    new InputError({ kind: 'no_inventory', message, sources: [], hint });
  if (!existsSync(source)) {
    const slip = didYouMean(basename(source), namesIn(dirname(source)));
    throw refuse(`The inventory "${source}" does not exist.`, slip ?? 'A list of hosts needs a comma: -i "web1,".');
  }
  if (!isFolder(source)) return [source];
  const ignored = [/^(?:host_vars|group_vars|vars_plugins)$/, ...ignoredPatterns.map(regexFrom)];
  // Every program in it would be run, as an inventory script.
  const refuseIfImage = (path: string): void => {
    if (!isSystemTree(path)) return;
    const hint = `To build it as an image, end its name with a comma: -c chroot -i "${path},".`;
    throw refuse(`The folder ${path} holds an operating system, not an inventory.`, hint);
  };
  refuseIfImage(source);
  const files = filesUnder(source, (name, path) => {
    const isIgnored =
      ignored.some((pattern) => pattern.test(name)) || ignoredEndings.some((ending) => name.endsWith(ending));
    if (!isIgnored) refuseIfImage(path);
    return !isIgnored;
  });
  if (files.length > 0) return files;
  throw refuse(
    `The folder ${source} holds no inventory.`,
    `Names that end in ${ignoredEndings.join(' ')} are skipped.`,
  );
}

/** By name alone, since its `sh` may be a link that leads somewhere only inside the tree. */
function isSystemTree(path: string): boolean {
  return isFolder(join(path, 'etc')) && namesIn(join(path, 'bin')).includes('sh');
}

function readHostList({ file, graph }: Reading): void {
  for (const item of file.split(',').map((part) => part.trim())) {
    const address = parseAddress(item);
    const { host, port } = address && !address.host.includes('[') ? address : { host: item, port: undefined };
    if (host !== '')
      graph.addHost(
        host,
        graph.ungrouped,
        undefined,
        portAt(port, () => ({ file: '-i', line: 0 })),
      );
  }
}

function readFile(plain: Reading, vault: Vault): void {
  const { file } = plain;
  if (isProgram(file)) {
    readScript(plain, vault);
    return;
  }
  if (extname(file) === '.toml') throw needsExport('Ordain does not read TOML inventories.', file, 1);
  const { bytes, secret } = vault.readFile(file);
  const reading = secret
    ? { ...plain, secret, conceal: (value: Value, name: string) => vault.conceal(value, name) }
    : plain;
  const text = decodeText(withoutLegacyComments(bytes), file);
  const extension = extname(file).toLowerCase();
  const mayBeYaml = YAML_EXTENSIONS.includes(extension);
  // A file that is named as YAML gets YAML's errors, even if its first line is the broken one.
  const sample = mayBeYaml && extension !== '' ? text : (/^[^\S\r\n]*[^\s#;].*/m.exec(text)?.[0] ?? '');
  const looksLikeYaml = YAML_LINE.test(sample);
  if (mayBeYaml || (looksLikeYaml && /^plugin:/m.test(text))) {
    let document: YamlDocument | undefined;
    try {
      document = parseYaml(text, file, { dialect: 'ansible', vault, secret });
    } catch (error) {
      if (looksLikeYaml || !(error instanceof InputError)) throw error;
    }
    if (document && (looksLikeYaml || holdsGroups(document.value))) {
      readDocument(document, reading);
      return;
    }
  }
  if (/^#!.*\b(?:python|sh|bash|ruby|perl|node|php)/.test(text)) {
    const message = 'This inventory script is not executable.';
    throw new InputError({
      kind: 'no_inventory',
      message,
      sources: [{ file, line: 1 }],
      hint: `Run "chmod +x ${file}".`,
    });
  }
  if (looksLikeYaml) {
    const message = 'This looks like YAML, but a file with this ending is read as INI.';
    throw new InputError({ kind: 'syntax', message, sources: [{ file, line: 1 }], hint: 'Rename it to end in .yml.' });
  }
  readIni(text, reading);
}

/** An INI line with ": " in it is a YAML map too, but not one of groups. */
function holdsGroups(value: Value): boolean {
  return isDict(value) && [...value.values()].some(isDict);
}

function readDocument(document: YamlDocument, reading: Reading): void {
  const { value } = document;
  if (isEmpty(value)) return;
  if (!isDict(value)) {
    const message = 'A YAML inventory must be a map of groups.';
    throw new InputError({ kind: 'syntax', message, sources: [document.sourceOf([])], hint: 'Begin it with "all:".' });
  }
  const plugin = value.get('plugin');
  if (typeof plugin === 'string') {
    const message = `This configures Ansible's inventory plugin "${plugin}", and Ordain does not run plugins.`;
    throw needsExport(message, reading.file, document.sourceOf(['plugin']).line);
  }
  if (isListing(value)) readListing(value, document, reading);
  else readYamlInventory(value, document, reading);
}

function needsExport(message: string, file: string, line: number): InputError {
  return new InputError({
    kind: 'inventory_plugin',
    message,
    sources: [{ file, line }],
    details: [`ansible-inventory -i ${file} --list --export > inventory.json`],
    hint: 'Export it as shown and use "-i inventory.json". To keep it live, run that command from an executable inventory.',
  });
}

/** Ansible lets comments be in any encoding. */
function withoutLegacyComments(bytes: Buffer): Buffer {
  if (isUtf8(bytes) || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString('latin1').replace(/^[ \t]*[#;].*/gm, ''), 'latin1');
}
