import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../core/diagnostics.ts';
import { Findings } from '../findings.ts';
import { isFolder, statOf } from '../paths.ts';
import type { Role } from '../roles/model.ts';
import { checkTemplateFile } from '../roles/syntax.ts';
import { type Fault, strangersInFile, strangersInGoals } from './filters.ts';

/** What is wrong in a role's templates, used or not: a goal may choose one by a variable, or include one. */
export function templateFaultsOf(role: Role): Fault[] {
  const folder = join(role.directory, 'templates');
  const paths = (isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
    .filter((name) => !/(?:^|\/)\.|~$/.test(name))
    .map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isFile())
    .sort();
  return [...strangersInGoals(role), ...paths.flatMap(faultsInFile)];
}

function faultsInFile(path: string): Fault[] {
  const findings = new Findings();
  findings.attempt(() => checkTemplateFile(path));
  const faults = [...findings.problems.map((problem) => ({ problem, isConditional: false })), ...strangersInFile(path)];
  if (path.endsWith('.j2')) return faults;
  // The folder may also hold images, and other tools' templates, which are copied as they are.
  const isNoText = ({ kind }: Problem): boolean => kind === 'encoding' || kind === 'limit';
  return faults.flatMap(({ problem }) => (isNoText(problem) ? [] : [{ problem, isConditional: true }]));
}
