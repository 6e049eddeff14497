import { closeSync, existsSync, openSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

// ssh asks for passphrases and about host keys past our pipes. Linux's /proc shows when it does.

const TERMINAL = '/dev/tty';
/** What ssh or an agent starts to ask in a window, or to wait for a touch. The kernel cuts names at 15 bytes. */
const DIALOG = /askpa|pinentry|ssh-sk-helper/;
const DIALOGS_FRESH_MS = 500;

let person: 'none' | 'seen' | 'unseen' | undefined;
let dialogs = { open: false, at: 0 };

/** Whether ssh has a person to ask; and if so, whether `isAsking` can see it happen. */
export function personAtHand(): 'none' | 'seen' | 'unseen' {
  const { SSH_ASKPASS, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (person) return person;
  const hasTerminal = orElse(false, () => {
    closeSync(openSync(TERMINAL, 'r'));
    return true;
  });
  if (!(hasTerminal || SSH_ASKPASS || DISPLAY || WAYLAND_DISPLAY)) person = 'none';
  else person = existsSync(childrenFile(process.pid)) ? 'seen' : 'unseen';
  return person;
}

/** Whether this process, one that it started (as for a jump host) or an agent is waiting for a person. */
export function isAsking(pid: number): boolean {
  return personAtHand() === 'seen' && (familyOf(pid).some(asks) || isDialogOpen());
}

function childrenFile(pid: number): string {
  return `/proc/${pid}/task/${pid}/children`;
}

function familyOf(pid: number): number[] {
  const children = textOf(childrenFile(pid)).match(/\d+/g) ?? [];
  return [pid, ...children.map(Number).flatMap(familyOf)];
}

function asks(pid: number): boolean {
  const { SSH_ASKPASS } = process.env;
  if (SSH_ASKPASS && textOf(`/proc/${pid}/cmdline`).split('\0').includes(SSH_ASKPASS)) return true;
  const descriptors = orElse([], () => readdirSync(`/proc/${pid}/fd`));
  return descriptors.some((fd) => orElse('', () => readlinkSync(`/proc/${pid}/fd/${fd}`)) === TERMINAL);
}

/** An agent's dialog is no child of ours, so any of this user's counts. */
function isDialogOpen(): boolean {
  if (Date.now() - dialogs.at < DIALOGS_FRESH_MS) return dialogs.open;
  const isOurs = (pid: string): boolean => orElse(-1, () => statSync(`/proc/${pid}`).uid) === process.getuid?.();
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  dialogs = { open: pids.some((pid) => DIALOG.test(textOf(`/proc/${pid}/comm`)) && isOurs(pid)), at: Date.now() };
  return dialogs.open;
}

function textOf(file: string): string {
  return orElse('', () => readFileSync(file, 'utf8'));
}

/** A process may end while it is looked at. */
function orElse<T>(otherwise: T, read: () => T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
