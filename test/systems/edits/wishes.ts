import * as keys from '../../../systems/authorized_key/index.ts';
import * as blocks from '../../../systems/block/index.ts';
import * as jobs from '../../../systems/cron/index.ts';
import * as lines from '../../../systems/line/index.ts';
import * as mounts from '../../../systems/mount/index.ts';
import * as settings from '../../../systems/setting/index.ts';
import * as parameters from '../../../systems/sysctl/index.ts';
import { wishing } from './claims.ts';

export const authorizedKey = wishing(keys.kind, keys.authorizedKey);
export const block = wishing(blocks.kind, blocks.block);
export const cron = wishing(jobs.kind, jobs.cron);
export const line = wishing(lines.kind, lines.line);
export const mount = wishing(mounts.kind, mounts.mount);
export const setting = wishing(settings.kind, settings.setting);
export const sysctl = wishing(parameters.kind, parameters.sysctl);

/** A well-formed public key that differs for each letter. */
export function publicKey(letter: string): string {
  return `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA${letter.repeat(42)}`;
}
