import { existsSync, realpathSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import { InputError } from '../../core/diagnostics.ts';
import { isFolder, namesIn, shownPath } from '../paths.ts';
import { decodeText, readBytes } from '../text.ts';
import { isDict } from '../values.ts';
import { isVault } from '../vault/envelope.ts';
import type { Vault } from '../vault/index.ts';
import { parseYaml } from '../yaml/index.ts';
import { inTheOpen, isEmpty, layerOf } from './definitions.ts';
import { filesUnder, YAML_EXTENSIONS } from './folders.ts';
import type { Layer } from './graph.ts';

/** One `group_vars` or `host_vars` folder. Its files are read on first use, as in Ansible. */
export class VarsFolder {
  private readonly names: ReadonlySet<string>;
  private readonly layers = new Map<string, readonly Layer[] | InputError>();

  constructor(
    private readonly path: string,
    private readonly vault: Vault,
  ) {
    this.names = new Set(namesIn(path));
  }

  /** The folders called `name` in `bases`, lowest precedence first. One that is met twice counts where it ranks higher. */
  static allIn(bases: readonly string[], name: string, vault: Vault): VarsFolder[] {
    const paths = bases.map((base) => shownPath(resolve(base, name))).filter(isFolder);
    const real = paths.map((path) => realpathSync(path));
    return paths
      .filter((_, index) => real.lastIndexOf(real[index] ?? '') === index)
      .map((path) => new VarsFolder(path, vault));
  }

  /** The group or the host that each of its entries is for. */
  owners(): { owner: string; file: string }[] {
    return Array.from(this.names, (name) => ({
      owner: name.replace(/\.(?:ya?ml|json)$/, ''),
      file: join(this.path, name),
    }));
  }

  layersOf(owner: string): readonly Layer[] {
    const layers = entry(this.layers, owner, () => {
      try {
        return this.filesOf(owner).map((file) => readVarsFile(file, this.vault));
      } catch (error) {
        if (error instanceof InputError) return error;
        throw error;
      }
    });
    if (layers instanceof InputError) throw layers;
    return layers;
  }

  /** Just the unencrypted files that mention `word`: these are found without a password, and with little parsing. */
  layersMentioning(owner: string, word: string): Layer[] {
    return this.filesOf(owner).flatMap((file) => {
      const bytes = readBytes(file);
      const mentions = !isVault(bytes) && bytes.toString('latin1').replaceAll('\0', '').includes(word);
      return mentions ? [readVarsFile(file, this.vault)] : [];
    });
  }

  /** The first of `NAME`, `NAME.yml`, `NAME.yaml` and `NAME.json` that exists hides the rest. */
  private filesOf(owner: string): string[] {
    const found = YAML_EXTENSIONS.map((extension) => owner + extension).find((name) => this.names.has(name));
    if (found === undefined) return [];
    const path = join(this.path, found);
    return isFolder(path) ? filesUnder(path, holdsVariables) : [path];
  }
}

function holdsVariables(name: string, path: string): boolean {
  if (name.endsWith('~') || !existsSync(path)) return false;
  return isFolder(path) ? extname(name) === '' : YAML_EXTENSIONS.includes(extname(name));
}

/** A YAML or JSON file of variables. If it is a vault, each of its values is a secret. */
export function readVarsFile(file: string, vault: Vault): Layer {
  const { bytes, secret } = vault.readFile(file);
  const document = parseYaml(decodeText(bytes, file), file, { dialect: 'ansible', vault, secret });
  if (isDict(document.value)) {
    return layerOf(document.value, document, [], secret ? (value, name) => vault.conceal(value, name) : inTheOpen);
  }
  if (isEmpty(document.value)) return [];
  throw new InputError({
    kind: 'syntax',
    message: 'A file of variables must be a YAML map.',
    sources: [document.sourceOf([])],
    hint: 'Write each as "name: value", with a space after the colon.',
  });
}
