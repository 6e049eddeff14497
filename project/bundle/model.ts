import type { Json } from '../../core/json.ts';
import type { Site } from '../../core/site.ts';
import type { Policy } from '../inventory/merge.ts';

// What a bundle holds of a project, as JSON. Every path is the controller's, and absolute.

export type StoredScalar = null | boolean | number | string | { readonly integer: string };

/** The part of a map that roles read. Asking the host's copy for any other key is an error. */
export interface StoredMap<T> {
  readonly read: readonly (readonly [StoredScalar, T])[];
  /** Keys that were asked for, and are not there. */
  readonly absent: readonly StoredScalar[];
  /** All of them, if they were listed. */
  readonly keys?: readonly StoredScalar[];
}

export type StoredValue =
  | StoredScalar
  | { readonly float: string }
  | { readonly unsafe: string }
  | { readonly timestamp: string }
  | { readonly list: readonly StoredValue[] }
  | { readonly map: StoredMap<StoredValue>; readonly isSecret: boolean }
  /** From an inline `!vault`, and from a vault file. */
  | { readonly inline: string }
  | { readonly secret: StoredValue }
  /** A secret that nothing read. */
  | { readonly withheld: true };

export type StoredVariable = { readonly file: string; readonly line: number } & (
  | { readonly value: StoredValue }
  | { readonly parts: readonly StoredVariable[]; readonly policy: Exclude<Policy, 'replace'> }
);

export type StoredVariables = StoredMap<StoredVariable>;

export interface StoredHost {
  readonly variables: StoredVariables;
  readonly magic: StoredVariables;
}

export interface StoredInventory {
  readonly hosts: StoredMap<StoredHost>;
  readonly groups: StoredMap<readonly string[]>;
  readonly extra: StoredVariables;
  /** Of the variables whose definitions add up, such as `ordain_roles`: those that count, the lowest first. */
  readonly definitions: Readonly<Record<string, readonly StoredVariable[]>>;
  readonly user?: StoredVariable;
  readonly managed?: StoredVariable;
}

/** A file's bytes follow the manifest, in the order of the entries. */
export type StoredEntry = { readonly path: string; readonly mode: number } & (
  | { readonly type: 'file'; readonly size: number }
  | { readonly type: 'directory' }
  | { readonly type: 'link'; readonly target: string }
);

export type Answer = { readonly value: Json } | { readonly failure: string };

export interface Manifest extends Pick<Site, 'root' | 'prune' | 'history'> {
  readonly project: string;
  readonly host: string;
  /** `-u`. */
  readonly user?: string;
  readonly packageRoots: readonly string[];
  readonly systemPaths: readonly string[];
  readonly inventory: StoredInventory;
  readonly entries: readonly StoredEntry[];
  /** The digests of paths that exist and are left out, so that no fallback is taken in their place. */
  readonly withheld: readonly string[];
  /** Vaults' plain bytes in base64, by the token that stands for each in the files. They are never written out. */
  readonly vaults: Readonly<Record<string, string>>;
  readonly variableFiles: Readonly<Record<string, StoredVariables>>;
  readonly answers: Readonly<Record<string, Answer>>;
}

export interface Payload {
  readonly manifest: Manifest;
  readonly bytes: readonly Uint8Array[];
}
