import type { Report, RolloutReport } from '../../index.ts';
import { type Look, shortened } from './look.ts';
import { placeOf } from './problems.ts';
import { count, indent, printable } from './text.ts';

const TURNS = 12;
const NAMES = 8;
const DOUBTS = 3;

/** The order in which the hosts change, and what bounds it. */
export function rolloutLines({ rollout }: Pick<Report, 'rollout'>, look: Look): string[] {
  if (!rollout || rollout.order.length === 0) return [];
  const { order, canaries, invariants } = rollout;
  const name = (host: string): string =>
    printable(host) + (canaries.includes(host) ? ` ${look.style.cyan('(canary)')}` : '');
  const turns = order.map((hosts, at) => `${at + 1}. ${shortened(hosts.map(name), NAMES, look).join(', ')}`);
  return [
    `${look.style.bold('Rollout')}: ${termsOf(rollout).join('; ')}.`,
    ...indent([...shortened(turns, TURNS, look), ...invariants.flatMap((each) => invariantLines(each, look))]),
  ];
}

/** Why a rollout did not finish. */
export function haltLines({ rollout }: Pick<Report, 'rollout'>): string[] {
  const cause = rollout?.halted;
  return cause ? [printable(`${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`)] : [];
}

function termsOf({ serial, maxFail, atomic }: RolloutReport): string[] {
  const of = (role: string | undefined): string => (role === undefined ? '' : ` of role ${printable(role)}`);
  const terms = [
    ...serial.map(({ role, hosts }) => `${count(hosts, 'host')}${of(role)} at a time`),
    ...maxFail.map(({ role, hosts }) =>
      hosts === 0 ? `halts at the first failure${of(role)}` : `tolerates ${count(hosts, 'failure')}${of(role)}`,
    ),
    ...(atomic ? ['a halt undoes the finished hosts'] : []),
  ];
  return terms.length > 0 ? terms : ['in this order'];
}

function invariantLines(invariant: RolloutReport['invariants'][number], look: Look): string[] {
  const doubts = Object.entries(invariant.doubts).map(([host, clause]) => printable(`${host} ${clause}.`));
  return [invariantLine(invariant, look), ...indent(shortened(doubts, DOUBTS, look))];
}

function invariantLine(invariant: RolloutReport['invariants'][number], look: Look): string {
  const { name, source, bound, limit, hosts, count: now, against } = invariant;
  const isLeast = bound === 'at_least';
  const others = shortened(against.map(printable), NAMES, look).join(', ');
  const state = `${now} of ${hosts} now${against.length > 0 ? ` (${isLeast ? 'not ' : ''}${others})` : ''}`;
  const verb = (isLeast ? now >= limit : now <= limit) ? 'Keeps' : look.style.yellow('Broken already:');
  return `${verb} "${printable(name)}": at ${isLeast ? 'least' : 'most'} ${limit}, ${state}  ${look.style.dim(placeOf(source))}`;
}
