import type { Review } from '../../cli/report/review.ts';
import type { HostReport, StepReport } from '../../index.ts';
import { hostsOf, refused, report, write } from '../support/reports.ts';

export function review(hosts: Record<string, Partial<HostReport>>, parts: Partial<Review> = {}): Review {
  return {
    command: 'plan',
    stage: 'plan',
    report: report(hosts),
    problems: [],
    at: new Date(0),
    verbose: false,
    ...parts,
  };
}

/** Each waits for the one `stride` before it. */
export function manySteps(count: number, stride: number): StepReport[] {
  return Array.from({ length: count }, (_, at) =>
    write(at + 1, `/srv/app/${at + 1}.conf`, `-old ${at + 1}\n+new ${at + 1}\n`, {
      after: at < stride ? [] : [at + 1 - stride],
    }),
  );
}

/** 440 hosts with like plans, 30 up to date and 30 unreachable. */
export function likeFleet(): Review {
  const steps = manySteps(30, 6);
  return review({
    ...hostsOf(440, (n) => ({ steps: [...steps, write(31, '/etc/listen', `+listen 10.1.${n >> 8}.${n % 256}\n`)] })),
    ...hostsOf(30, () => ({ status: 'unchanged' }), 'cache'),
    ...hostsOf(30, (n) => refused(`10.2.0.${n}`), 'db'),
  });
}

/** Among 450 like hosts, web377 loses one line more and web400 another line; and two hosts cannot go back. */
export function oddFleet(): Review {
  const lost = (n: number): string => (n === 400 ? '-ssl on\n' : '-listen *\n') + (n === 377 ? '-deny all\n' : '');
  return review({
    ...hostsOf(450, (n) => ({ steps: [write(1, '/etc/site', `${lost(n)}+listen 10.1.${n >> 8}.${n % 256};\n`)] })),
    ...hostsOf(2, () => ({ steps: [write(1, '/srv/data', '', { irreversible: true })] }), 'db'),
  });
}

/** 500 hosts, no two of which take the same of 60 steps. */
export function driftedFleet(): Review {
  const steps = manySteps(60, 60);
  const taken = (n: number): StepReport[] => steps.filter((_, at) => at > 8 || (n >> at) & 1);
  return review(hostsOf(500, (n) => ({ steps: taken(n).map((step, at) => ({ ...step, id: at + 1 })) })));
}

/** `text` in every place where a user's or a host's words can stand. */
export function everywhere(text: string): Review {
  const problem = { kind: 'k', message: text, details: [text], hint: text, sources: [{ file: text, line: 1, text }] };
  const changes = [{ address: `${text}:${text}`, field: text, from: text, to: [text] }];
  const own = { action: text, address: `${text}:${text}`, because: [text], changes };
  const steps = [write(1, text, `+${text}\n`, own), write(2, text, '', { after: [1], diff: { hidden: text } })];
  const released = [{ role: text, address: text }];
  const kept = [{ what: text, why: text }];
  const deferred = [{ address: text, after: 1, reason: text, irreversible: true, holds: false }];
  const shared = { steps, deferred, kept, released, undeclared: released };
  const host: Partial<HostReport> = {
    ...shared,
    ...{ status: 'damaged', user: text, stateDir: text, notes: [text], restored: [text] },
    ...{ problems: [problem], warnings: [problem], forecast: [write(3, text, `+${text}\n`)] },
    delegated: [{ ...shared, host: text, status: 'planned', kind: 'lasting', when: 'after', waits: text }],
  };
  const name = `h ${text.slice(0, 250)}`;
  const rollout = { order: [[name]], canaries: [name], serial: [{ role: text, hosts: 1 }], maxFail: [], halted: text };
  const whole = {
    ...report({ [name]: host, other: { status: 'unchanged' } }),
    rollout: { ...rollout, atomic: true, invariants: [] },
  };
  return review({}, { command: text, report: whole, stage: 'outcome', problems: [problem] });
}
