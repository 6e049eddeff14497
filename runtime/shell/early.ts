import { entry } from '../../core/collections.ts';
import type { Contents } from '../../core/contents.ts';
import { equal, type Json } from '../../core/json.ts';
import type { Target } from '../../core/target.ts';
import { personAtHand } from '../channels/asking.ts';
import { Session } from './session.ts';

// A login takes longer than reading a project, so the two go side by side. Until its shell is taken over, which is
// once the project has proved good, it has read nothing, written nothing and asked nobody anything.

const BULKY_BYTES = 16 << 20;

const streamedBytes = new WeakMap<Contents, number>();
const waiting = new Map<string, { target: Target; session: Session }>();

/** Only plain ssh: of any other program we cannot know that it asks nothing, and changes nothing. */
export function logInEarly(targets: readonly Target[]): void {
  for (const target of targets) {
    const { name, channel, own, sshExecutable, password, concealed } = target;
    if (channel !== 'ssh' || own || sshExecutable || password !== undefined || concealed || waiting.has(name)) continue;
    waiting.set(name, { target, session: new Session(target, { unattended: personAtHand() !== 'none' }) });
  }
}

/** The early login, if there is one that serves; or else a new one. `contents` are all that it may have to send. */
export function sessionFor(target: Target, contents: Contents): Session {
  const early = waiting.get(target.name);
  const bulky = entry(streamedBytes, contents, () => sizeOfFiles(contents)) > BULKY_BYTES;
  if (!early || bulky || !equal(early.target as unknown as Json, target as unknown as Json))
    return new Session(target, { bulky });
  waiting.delete(target.name);
  return early.session;
}

function sizeOfFiles(contents: Contents): number {
  return [...contents.values()].reduce((sum, content) => sum + ('size' in content ? content.size : 0), 0);
}

export async function dropEarlyLogins(): Promise<void> {
  const sessions = [...waiting.values()].map(({ session }) => session);
  waiting.clear();
  await Promise.all(sessions.map((session) => session.close()));
}
