import type { SystemDefinition } from '../core/definition.ts';
import { command } from './command/index.ts';
import { file } from './file/index.ts';
import { group } from './group/index.ts';
import { host } from './host/index.ts';
import { line } from './line/index.ts';
import { apt } from './package/apt.ts';
import { packages } from './package/index.ts';
import { aptTrial } from './package/trial.ts';
import { service } from './service/index.ts';
import { systemd } from './service/systemd.ts';
import { userActivity } from './user/activity.ts';
import { gid, uid } from './user/ids.ts';
import { user } from './user/index.ts';

export const builtInSystems: readonly SystemDefinition[] = [
  ...[host, file, line, command],
  ...[user, group, uid, gid, userActivity],
  ...[packages, apt, aptTrial],
  ...[service, systemd],
];
