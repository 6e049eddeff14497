import type { HostReport, Json, Ownership, ReportWith, RoleStatus } from '../../index.ts';
import { hostSections } from './hosts.ts';
import { type Look, shortened } from './look.ts';
import { captionOf, remarks } from './plan.ts';
import { placeOf } from './problems.ts';
import { valueText } from './steps.ts';
import { count, indent, paragraphs, printable, series } from './text.ts';

type Status = { readonly roles: readonly RoleStatus[]; readonly ownership: readonly Ownership[] };

const DRIFTED = 20;

/** Each host's roles, or the claims on one resource. */
export function ledgerLines(report: ReportWith<Status>, look: Look): string[] {
  return hostSections(
    report.hosts,
    (host) => {
      const entries = [
        ...(host.roles ?? []).map((role) => roleLines(role, look)),
        ...(host.ownership ?? []).map((ownership) => ownershipLines(ownership, look)),
        host.roles?.length === 0 ? ['No roles.'] : [],
      ];
      return { caption: readingCaption(host, look), blocks: [paragraphs(entries), ...remarks(host, look)] };
    },
    look,
  );
}

/** A command that only reads has not held the host against its roles, so it cannot call it up to date. */
export function readingCaption(host: HostReport, look: Look): string {
  return captionOf(host.status === 'unchanged' ? { ...host, status: 'planned' } : host, look);
}

/** "by ada@laptop, 2026-03-01 14:05 UTC, commit 1a2b3c4d5e". */
export function stampText({ who, when, commit, dirty }: Pick<RoleStatus, 'who' | 'when' | 'commit' | 'dirty'>): string {
  const time = when?.replace(/^(.{10})T(.{5}).*Z$/, '$1 $2 UTC');
  return printable(
    [who && `by ${who}`, time, commit && `commit ${commit.slice(0, 10)}${dirty ? ' with local edits' : ''}`]
      .filter(Boolean)
      .join(', '),
  );
}

function roleLines(role: RoleStatus, look: Look): string[] {
  const { style } = look;
  const drift = role.drift.map(({ address, fields, unknown }) =>
    printable(`${address}: ${unknown === undefined ? fields.join(', ') : `unknown, as ${unknown}`}`),
  );
  const [kind, name = ''] = role.owner.replace(/^(for|while):/, '').split(':');
  const origin = kind === 'file' ? 'as a file' : `from ${kind} ${printable(name)}`;
  const health = drift.length > 0 ? style.yellow(`${drift.length} drifted`) : style.green('no drift');
  return [
    `${style.bold(printable(role.id))}  ${role.on ? `on ${printable(role.on)}, ` : ''}${count(role.claims, 'resource')}, ${health}`,
    ...indent([
      ...(Object.keys(role.args).length > 0 ? [fieldsText(role.args, look)] : []),
      ...(role.includedBy.length > 0 ? [printable(`included by ${series(role.includedBy)}`)] : []),
      style.dim(`applied ${origin} ${stampText(role)}`),
      ...shortened(
        drift.map((line) => `${style.yellow('~')} ${line}`),
        DRIFTED,
        look,
      ),
    ]),
  ];
}

function ownershipLines({ address, claims, prior, neededBy }: Ownership, look: Look): string[] {
  const { style } = look;
  const claimLines = claims.flatMap((claim) => [
    `role ${style.bold(printable(claim.role))}${claim.priority === 0 ? '' : `, at priority ${claim.priority},`} claims ${fieldsText(claim.fields, look)}`,
    style.dim(`  ${placeOf(claim.source)}; applied ${stampText(claim)}`),
  ]);
  return [
    style.bold(printable(address)),
    ...indent([
      ...claimLines,
      ...(neededBy.length > 0 ? [printable(`needed by ${series(neededBy)}`)] : []),
      prior.exists === false ? 'before, it did not exist' : `before, it was ${fieldsText(prior, look)}`,
    ]),
  ];
}

function fieldsText(fields: { readonly [name: string]: Json }, look: Look): string {
  return Object.entries(fields)
    .map(([name, value]) => `${printable(name)}: ${valueText(value, look)}`)
    .join(', ');
}
