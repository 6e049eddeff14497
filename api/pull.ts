// Pull mode: see docs/pull.md. Its code is loaded when one of these is called.
import type {
  BundleOptions,
  BundleSummary,
  Enrolment,
  KeyOptions,
  KeyOutcome,
  PullOptions,
  PullReport,
  SigningKey,
} from '../pull/index.ts';
import { withSecrets } from './masking.ts';

export type { BundleOptions, BundleSummary, PullOptions, PullReport };

const load = (): Promise<typeof import('../pull/index.ts')> => import('../pull/index.ts');

/** Makes your signing key unless you have one, and lists it in the project. */
export async function initKeys(options: KeyOptions = {}): Promise<SigningKey> {
  return (await load()).initKeys(options);
}

/** On a host: makes its key unless it has one, and gives the public half. */
export async function enrolHost(enrolment: Enrolment = {}): Promise<string> {
  return (await load()).enrolHost(enrolment);
}

/** Lists a host's public key in the project. One that differs from the known one is refused, unless it is to `replace` that. */
export async function addHostKey(
  host: string,
  key: string,
  options: Pick<KeyOptions, 'cwd'> & { readonly replace?: boolean } = {},
): Promise<KeyOutcome['key']> {
  return (await load()).addHostKey(host, key, options);
}

/** Writes a bundle for each host, or none at all. No host is contacted. */
export function writeBundles(options: BundleOptions): Promise<BundleSummary> {
  return withSecrets(options, async (secrets) => (await load()).writeBundles({ ...options, secrets }));
}

/** On a host: fetches its bundle, and applies it. However that ends, it is in the report. */
export function pull(options: PullOptions = {}): Promise<PullReport> {
  return withSecrets({}, async (secrets) => (await load()).pull({ ...options, secrets }));
}
