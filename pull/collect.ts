import { join } from 'node:path';
import type { Project } from '../api/project.ts';
import { mapValues } from '../core/collections.ts';
import { InputError } from '../core/diagnostics.ts';
import type { ReportWith, RunOptions } from '../runtime/report.ts';
import { HOST_KEYS, PUBLIC_KEY_FILE } from './host-keys.ts';
import { type KeyOptions, ProjectKeys } from './project-keys.ts';
import { keyError } from './trust.ts';

export interface KeyOutcome {
  readonly key: 'added' | 'known' | 'replaced';
}

export async function collectKeys(
  project: Project,
  options: RunOptions & KeyOptions & { readonly keys?: string; readonly replace?: boolean } = {},
): Promise<ReportWith<KeyOutcome>> {
  const keys = new ProjectKeys(options);
  const path = join(options.keys ?? HOST_KEYS, PUBLIC_KEY_FILE);
  const report = await project.exec(['head', '-c', '4096', path], options);
  const hosts = mapValues(report.hosts, ({ exit, stdout = '', stderr: _, ...host }, name) => {
    if (exit === undefined) return host;
    try {
      if (exit !== 0) throw keyError(`There is no ${path}.`, 'Assign the role ordain_pull, and apply it first.');
      const key = keys.addHost(name, stdout.trim(), options.replace);
      return { ...host, status: key === 'known' ? ('unchanged' as const) : ('changed' as const), key };
    } catch (error) {
      if (error instanceof InputError) return { ...host, status: 'failed' as const, problems: error.problems };
      throw error;
    }
  });
  return { ...report, hosts };
}
