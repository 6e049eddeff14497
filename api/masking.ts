// Nothing that the API throws holds a secret. Reports are masked where they are made.
import { InputError, messageOf, type Problem } from '../core/diagnostics.ts';
import { maskProblem, Secrets } from '../core/secrets.ts';
import type { ProjectOptions } from '../project/load.ts';

/** Of each call that is under way, and of each project that someone still holds. */
const inUse = new Set<WeakRef<Secrets>>();

/** Gives `work` a new set of secrets, which begins with the passwords among the options, and masks what it throws. */
export async function withSecrets<T>(
  { vaultPasswords = [], becomePassword = '' }: Pick<ProjectOptions, 'vaultPasswords' | 'becomePassword'>,
  work: (secrets: Secrets) => Promise<T>,
): Promise<T> {
  const secrets = new Secrets();
  secrets.add([becomePassword, ...vaultPasswords.map((each) => (typeof each === 'string' ? each : each.password))]);
  for (const each of inUse) if (!each.deref()) inUse.delete(each);
  inUse.add(new WeakRef(secrets));
  return masking(() => work(secrets), secrets);
}

/** The same object, but that its methods mask what they throw or reject with. */
export function guarded<T extends object>(target: T, secrets: Secrets): T {
  return new Proxy(target, {
    get(_, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function' || name === 'constructor') return member;
      return (...args: unknown[]) => masking(() => member.apply(target, args), secrets);
    },
  });
}

/**
 * What to show for anything that was thrown, even outside a call: with the secrets of every open project masked.
 * All but an `InputError` is one problem of the kind `internal`. With `stack`, its details say where it came from.
 */
export function problemsOf(error: unknown, { stack = false }: { readonly stack?: boolean } = {}): Problem[] {
  const details = stack && error instanceof Error ? error.stack?.split('\n').slice(1) : undefined;
  const message = `Ordain failed unexpectedly: ${messageOf(error)}`;
  const problems: readonly Problem[] =
    error instanceof InputError ? error.problems : [{ kind: 'internal', message, sources: [], details }];
  const known = [...inUse].flatMap((each) => each.deref() ?? []);
  return problems.map((problem) => known.reduce((masked, secrets) => maskProblem(masked, secrets), problem));
}

function masking<T>(work: () => T, secrets: Secrets): T {
  const rethrow = (error: unknown): never => {
    if (error instanceof InputError) throw new InputError(error.problems.map((each) => maskProblem(each, secrets)));
    if (error instanceof Error && secrets.has([error.message, error.stack ?? ''])) {
      const stack = secrets.mask(error.stack ?? '');
      throw Object.assign(new Error(secrets.mask(error.message)), { stack });
    }
    throw error;
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(rethrow) as T) : result;
  } catch (error) {
    return rethrow(error);
  }
}
