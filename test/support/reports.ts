import picocolors from 'picocolors';
import type { HostReport, Report, StepReport } from '../../index.ts';

export const look = { style: picocolors.createColors(false), verbose: false };

export function step(parts: Partial<StepReport> = {}): StepReport {
  const base = { id: 1, action: 'app.stop', args: {}, address: 'app:a', because: ['role r declares it'] };
  return { ...base, after: [], changes: [], irreversible: false, ...parts };
}

export function report(hosts: Record<string, Partial<HostReport>>): Report {
  const lists = { steps: [], problems: [], warnings: [], deferred: [], forecast: [], notes: [] };
  const empty: HostReport = { status: 'planned', ...lists, restored: [], kept: [], released: [], undeclared: [] };
  return {
    format: 1,
    hosts: Object.fromEntries(Object.entries(hosts).map(([name, host]) => [name, { ...empty, ...host }])),
  };
}

export function hostsOf(
  count: number,
  hostAt: (n: number, name: string) => Partial<HostReport>,
  prefix = 'web',
): Record<string, Partial<HostReport>> {
  const names = Array.from({ length: count }, (_, at) => `${prefix}${at + 1}`);
  return Object.fromEntries(names.map((name, at) => [name, hostAt(at + 1, name)]));
}

export function refused(address: string, port = 22): Partial<HostReport> {
  const details = [`ssh: connect to host ${address} port ${port}: Connection refused`];
  const problem = { kind: 'unreachable', message: `Could not log in to ${address}.`, details, sources: [] };
  return { status: 'unreachable', problems: [problem] };
}

export function write(id: number, path: string, hunks: string, parts: Partial<StepReport> = {}): StepReport {
  return step({ id, action: 'file.write', address: `file:${path}`, diff: { hunks }, ...parts });
}
