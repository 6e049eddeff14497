import { readFileSync } from 'node:fs';
import type { Target } from '../../core/target.ts';
import { textOf } from '../shell/sections.ts';
import type { Session } from '../shell/session.ts';

const ANSWER_LIMIT = 30;

/** What tells this boot of a host from every other: its kernel's boot id, and when its first process started. */
export async function bootOf(session: Session): Promise<string | undefined> {
  const words = textOf(await session.job('ordain_boot; ordain_say boot', { limit: ANSWER_LIMIT }), 'boot');
  return words?.trim().split(/\s+/).join(' ') || undefined;
}

/**
 * Whether rebooting the host would take this process along, however the host is reached. A container starts after
 * its machine, so on our own kernel only a host whose first process is younger than ours is apart from us.
 */
export function isOwnMachine({ channel }: Pick<Target, 'channel'>, boot: string | undefined, own = ownBoot()): boolean {
  if (channel === 'local') return true;
  const [kernel, started] = boot?.split(' ') ?? [];
  const [ownKernel, ownStarted] = own?.split(' ') ?? [];
  return kernel !== undefined && kernel === ownKernel && !(Number(started) > Number(ownStarted));
}

function ownBoot(): string | undefined {
  const kernel = readIfThere('/proc/sys/kernel/random/boot_id')?.trim();
  const started = readIfThere('/proc/1/stat')
    ?.replace(/^.*\) /s, '')
    .split(' ')[19];
  return kernel && `${kernel} ${started}`;
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
