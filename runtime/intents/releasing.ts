import { digestOf } from '../../core/contents.ts';
import { HostFailure } from '../failure.ts';
import { type Aim, emptyAim, type Host } from '../intent.ts';
import { goalOf } from '../ledger/claims.ts';
import type { Claim, Ledger } from '../ledger/model.ts';
import { type Release, releasesBetween } from '../ledger/release.ts';
import { type RestoreOptions, type Restoring, restoring } from '../ledger/restore.ts';
import { isWatchField } from '../watches.ts';

type Options = Omit<RestoreOptions, 'hasContent'>;

/** Aims at a ledger with fewer claims: what it lacks is restored. */
export async function aimAt(host: Host, ledger: Ledger, needed: ReadonlySet<string>, options: Options): Promise<Aim> {
  const unclaimed = (address: string): boolean => ledger.entries.get(address)?.claims.length === 0;
  const users = [...ledger.entries.values()].filter(({ relies = {} }) =>
    Object.entries(relies).some(([address, how]) => how === 'seen' && unclaimed(address)),
  );
  await host.state.observe(users);
  const releases = releasesBetween(host.ledger, ledger, needed, host.state);
  const leaving = new Set(releases.flatMap((release) => release.leaving));
  // A service is reloaded when another role changes what it watches, and when the files of its leaving role go back.
  const bystanders = [
    ...watchers(ledger, host, (claim) => !options.declared?.has(claim)),
    ...watchers(host.ledger, host, (claim) => leaving.has(claim)),
  ];
  return { ...emptyAim(ledger), ...(await restore(host, releases, host.ledger.stored, options)), bystanders };
}

/** `onHost` are the digests of the contents that the host keeps. */
export function restore(
  { site, state }: Host,
  releases: readonly Release[],
  onHost: readonly string[],
  options: Options,
): Promise<Restoring> {
  const lacking = new Set(releases.map(({ entry }) => entry.system).filter((system) => !state.systems.has(system)));
  if (lacking.size > 0) {
    throw new HostFailure('impossible', {
      kind: 'unknown_system',
      message: `Taking this back needs the system ${[...lacking].join(' and ')}, which is not defined here.`,
      hint: "Run this where the system's file is. To drop a role's claims and change nothing: ordain forget ROLE.",
    });
  }
  site.contents.set(digestOf(''), { bytes: new Uint8Array() });
  const stored = new Set(onHost);
  return restoring(releases, state, {
    ...options,
    hasContent: (digest) => stored.has(digest) || site.contents.has(digest),
  });
}

export function watchers(
  ledger: Ledger,
  { state }: Host,
  chosen: (claim: Claim) => boolean = () => true,
): Aim['bystanders'] {
  return [...ledger.entries.values()].flatMap((entry) =>
    entry.claims
      .filter(
        (claim) =>
          chosen(claim) && Object.keys(claim.fields).some((field) => isWatchField(state.systems, entry.system, field)),
      )
      .map((claim) => goalOf(entry, claim)),
  );
}
