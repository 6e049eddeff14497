import type { Step } from '../../core/plan.ts';
import { quote } from '../../core/script.ts';
import type { Host } from '../intent.ts';
import { contentParams } from './bodies.ts';
import { sizeOf } from './staging.ts';

/** Room for the journal's own files, in KiB. */
const JOURNAL_ROOM = 1024;
/** From this size on, a content's own destination is asked for room too. */
const LARGE_CONTENT = 1 << 20;

/** Shell that fails unless the host has room for what these steps will be sent. */
export function spaceChecks(steps: readonly Step[], { site, state }: Host): string {
  const kib = (bytes: number): number => Math.ceil(bytes / 4096) * 4;
  const lines: string[] = [];
  let total = JOURNAL_ROOM;
  for (const { action, args, subject } of steps) {
    for (const [param] of contentParams(action, state.systems)) {
      const content = site.contents.get(String(args[param]));
      const size = content ? sizeOf(content) : 0;
      total += kib(size);
      if (size >= LARGE_CONTENT && subject.key.startsWith('/'))
        lines.push(`ordain_need_space ${quote(subject.key)} ${kib(size)}`);
    }
  }
  return [`ordain_need_space "$ordain_state" ${total}`, ...lines].join('\n');
}
