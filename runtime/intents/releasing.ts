import { digestOf } from '../../core/contents.ts';
import { HostFailure } from '../failure.ts';
import { type Aim, emptyAim, type Host, type Progress } from '../intent.ts';
import { blankEntry, goalOf, withParting } from '../ledger/claims.ts';
import { type Layers, layersOf } from '../ledger/layers.ts';
import type { Claim, Ledger } from '../ledger/model.ts';
import { type Release, releasesBetween, releasing } from '../ledger/release.ts';
import { undermined } from '../ledger/removals.ts';
import { type RestoreOptions, type Restoring, restoring } from '../ledger/restore.ts';
import { isWatchField } from '../watches.ts';

type Options = Omit<RestoreOptions, 'hasContent'>;

/** Aims at a ledger with fewer claims: what it lacks is restored. */
export async function aimAt(host: Host, ledger: Ledger, progress: Progress, options: Options): Promise<Aim> {
  const unclaimed = (address: string): boolean => ledger.entries.get(address)?.claims.length === 0;
  const users = [...ledger.entries.values()].filter(({ relies = {} }) =>
    Object.entries(relies).some(([address, how]) => how === 'seen' && unclaimed(address)),
  );
  await host.state.observe(users);
  const all = releasesBetween(host.ledger, ledger, progress.needed, host.state);
  const leaving = new Set(all.flatMap((release) => release.leaving));
  // A service is reloaded when another role changes what it watches, and when the files of its leaving role go back.
  const bystanders = [
    ...watchers(ledger, host, (claim) => !options.declared?.has(claim)),
    ...watchers(host.ledger, host, (claim) => leaving.has(claim)),
  ];
  const layers = await layersOf(all, ledger, host.state, progress, options.declared);
  const restored = await restoreInLayers(host, ledger, all, layers, progress, options);
  const warnings = [...restored.warnings, ...undermined(restored.restorations, ledger, host.state)];
  return {
    ...emptyAim(withParting(withoutPriors(ledger, layers.wiped), host.ledger)),
    ...restored,
    warnings,
    bystanders,
  };
}

function withoutPriors(ledger: Ledger, addresses: ReadonlySet<string>): Ledger {
  if (addresses.size === 0) return ledger;
  const entries = new Map(ledger.entries);
  for (const [address, entry] of ledger.entries)
    if (addresses.has(address)) entries.set(address, { ...blankEntry(entry), claims: entry.claims });
  return { ...ledger, entries };
}

/** Restores what lies on top. What lies beneath is listed as kept, and so is tried again after this stage's steps. */
async function restoreInLayers(
  host: Host,
  ledger: Ledger,
  all: readonly Release[],
  { held, waiting, overruled, lifted, uncovered }: Layers,
  progress: Progress,
  options: Options,
): Promise<Restoring> {
  const needed = new Set([...progress.needed, ...held.keys()]);
  const releases = (held.size > 0 ? releasesBetween(host.ledger, ledger, needed, host.state) : all).map((release) => ({
    ...release,
    units: release.units.filter((unit) => ![held, overruled].some((under) => under.get(release.address)?.covers(unit))),
  }));
  const done = releases.filter(({ address }) => lifted.has(address));
  // Otherwise an observer would defend their goals against the step that takes back what was beneath.
  host.state.takeInterest(done.map(({ entry }) => ({ ...entry, fields: {} })));
  const due = releases.filter(({ address }) => !lifted.has(address) && (held.has(address) || !waiting.has(address)));
  const restored = await restore(host, due, host.ledger.stored, { ...options, restored: progress.restored });
  const beneath = releases.flatMap(({ address: what }) => {
    const [staying, going] = [held.get(what)?.by, waiting.get(what)];
    if (staying) return [{ what, why: `${staying} has taken its place, and it goes back once that is released` }];
    return going ? [{ what, why: `only until ${going} has gone back; then it goes back too` }] : [];
  });
  return {
    ...restored,
    restorations: restored.restorations.map((each) => (uncovered.has(each.address) ? { ...each, first: true } : each)),
    kept: [...restored.kept, ...beneath],
    releasing: new Map([...restored.releasing, ...releasing(done)]),
  };
}

/** `onHost` are the digests of the contents that the host keeps. */
export function restore(
  { site, state, ledger }: Host,
  releases: readonly Release[],
  onHost: readonly string[],
  options: Options,
): Promise<Restoring> {
  const lacking = new Set(
    releases.flatMap(({ entry: { system: name } }) => {
      const [system, used] = [state.systems.get(name), ledger.implementations?.[name]?.use];
      return system ? (system.implementation === undefined && used) || [] : name;
    }),
  );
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
