// Each checks the text of one connection variable, and gives its value.
import { resolve } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import type { Json } from '../core/json.ts';
import type { Secrets } from '../core/secrets.ts';
import { expandPath } from './inventory/config.ts';
import { Fault } from './inventory/faults.ts';
import { splitWords } from './inventory/words.ts';
import { shortName } from './plugins.ts';

export function programAt(path: string): string {
  return path.includes('/') ? resolve(expandPath(path)) : path;
}

export function notSecret(text: string, name: string, secrets: Secrets): string {
  if (!secrets.has(text)) return text;
  throw new Fault(`${name} holds a secret, which would show among a program's arguments.`, undefined, 'connection');
}

export function textOf(value: Json, name: string): string {
  if (typeof value !== 'object') return String(value);
  throw new Fault(`${name} must be text, not a list or a map.`, undefined, 'connection');
}

export function onlySudo(text: string, name: string): void {
  if (shortName(text) === 'sudo') return;
  throw new Fault(
    `${name} is "${text}", but only sudo is supported.`,
    'Use sudo, or log in as that user.',
    'connection',
  );
}

/** ssh and sudo would take a leading dash for an option, and ssh hands names to the shell of a ProxyCommand. */
export function plainName(text: string, name: string): string {
  const forbidden = name.endsWith('user')
    ? /^-|[\p{Cc}'`";&<>|(){}]|\s-|\$(?!$)|\\$/u
    : /^-|[\p{Cc}\s'`"$\\;&<>|(){},]/u;
  if (!forbidden.test(text)) return text;
  const cause = text.startsWith('-') ? 'begins with a dash' : 'holds a space or a character that a shell acts on';
  throw new Fault(`${name} "${text}" ${cause}.`, undefined, 'connection');
}

export function hostAsAddress(name: string): string {
  try {
    return plainName(name, 'The host name');
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new InputError({
      kind: error.kind,
      message: error.message,
      sources: [],
      hint: 'Give its address as ansible_host.',
    });
  }
}

export function wholeNumber(text: string, name: string): number {
  if (/^\s*\d+\s*$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535) return Number(text);
  throw new Fault(`${name} must be a whole number from 1 to 65535, not "${text}".`, undefined, 'connection');
}

export function yesOrNo(text: string, name: string): boolean {
  if (/^(?:y|yes|on|1|t|true)$/i.test(text.trim())) return true;
  if (/^(?:n|no|off|0|f|false)$/i.test(text.trim())) return false;
  throw new Fault(`${name} must be true or false, not "${text}".`, undefined, 'connection');
}

export function absolutePath(text: string, name: string): string {
  if (text.startsWith('/')) return text;
  throw new Fault(`${name} must be an absolute path, not "${text}".`, undefined, 'connection');
}

/** A word that belongs to no option would be taken for the host, and the host for a command. */
export function sshWords(text: string, name: string): string[] {
  const words = splitWords(text).filter((word) => word !== '');
  let isArgument = false;
  for (const word of words) {
    if (!isArgument && !/^-[^-]/.test(word)) {
      throw new Fault(
        `${name} holds "${word}", which is not an option of ssh.`,
        'Quote an option that holds spaces.',
        'connection',
      );
    }
    isArgument = !isArgument && /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/.test(word);
  }
  if (isArgument) throw new Fault(`The last option in ${name} lacks its argument.`, undefined, 'connection');
  return words;
}
