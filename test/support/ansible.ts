import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The folder that holds ansible-core 2.20's programs. Tests that compare with Ansible are skipped without it. */
export const ansibleBin = process.env.ORDAIN_ANSIBLE_BIN ?? '';
export const hasAnsible = ansibleBin !== '' && existsSync(join(ansibleBin, 'ansible-inventory'));

/** Runs one of Ansible's programs, or its `python`, with `cwd` as its home and none of the caller's settings. */
export function ansible(
  program: string,
  args: readonly string[],
  options: { cwd: string; input?: string; env?: Record<string, string> },
): SpawnSyncReturns<string> {
  const env = { PATH: `${ansibleBin}:${process.env.PATH}`, HOME: options.cwd, LC_ALL: 'C.UTF-8', ...options.env };
  return spawnSync(join(ansibleBin, program), args, { ...options, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
}
