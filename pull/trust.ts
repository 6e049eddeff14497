import { InputError } from '../core/diagnostics.ts';
import { checked } from '../project/checked.ts';
import { shownPath, statOf } from '../project/paths.ts';
import { readText } from '../project/text.ts';
import { Written } from '../project/written.ts';
import { isJson, parseYaml } from '../project/yaml/index.ts';
import { SIGNER } from '../runtime/pull/envelope.ts';
import { writeAtomically } from '../runtime/pull/write.ts';

export const TRUST_FILE = 'trust.json';
export const TRUST_FORMAT = 1;

/** Whose bundles count. A project's copy has no `host`. */
export interface Trust {
  readonly format: typeof TRUST_FORMAT;
  readonly project: string;
  readonly signers: readonly string[];
  readonly host?: string;
  /** `ordain_state_dir`. */
  readonly state_dir?: string;
  /** Where the host pulls from, unless it is told. */
  readonly source?: string;
}

const TEXT = { type: 'string', minLength: 1 };
const SCHEMA = {
  type: 'object',
  additionalProperties: false,
  required: ['format', 'project', 'signers'],
  properties: {
    format: { enum: [TRUST_FORMAT] },
    project: TEXT,
    signers: {
      type: 'array',
      minItems: 1,
      items: { type: 'string', pattern: SIGNER.source, description: 'Write the key as "ordain keys init" prints it.' },
    },
    host: TEXT,
    state_dir: { type: 'string', pattern: '^/' },
    source: TEXT,
  },
};

export function keyError(message: string, hint?: string, path?: string): InputError {
  return new InputError({ kind: 'keys', message, sources: path ? [{ file: shownPath(path), line: 1 }] : [], hint });
}

/** `hint` says how to get one. */
export function readTrust(path: string, hint: string): Trust {
  const file = shownPath(path);
  if (!statOf(path)) throw keyError(`There is no ${file}.`, hint);
  const text = readText(file);
  if (!isJson(text)) throw keyError(`${file} is not valid JSON.`, undefined, path);
  // No line is quoted, as the source may hold a password.
  const trust: unknown = checked(
    Written.in(parseYaml(text, file, { dialect: 'core', secret: true })),
    SCHEMA,
    TRUST_FILE,
  );
  return trust as Trust;
}

export function writeTrust(path: string, trust: Trust, mode: number): void {
  writeAtomically(path, `${JSON.stringify(trust, null, 2)}\n`, mode);
}
