import type { Phase, Progress } from '../../index.ts';
import { stepName } from '../render/steps.ts';
import type { Style } from '../render/style.ts';
import { count, printable, printableLines } from '../render/text.ts';

export const PHASE_WORDS: { readonly [phase in Phase]: string } = {
  connecting: 'connecting',
  recovering: 'finishing an interrupted transaction',
  planning: 'planning',
  running: 'running',
  checking: 'running the checks',
  committing: 'committing',
  rebooting: 'rebooting, and waiting for it to return',
  rolling_back: 'rolling back',
  delegating: 'changing its delegates',
  putting_back: 'putting its delegates back',
};

/** An event as plain lines, each under its host's name. The routine ones need `verbose`. */
export function logLines(event: Progress, style: Style, verbose: boolean): string[] {
  const host = style.dim(`${printable(event.host)}:`);
  return eventLines(event, style, verbose).map((line) => `${host} ${line}`);
}

export function eventLines(event: Progress, style: Style, verbose: boolean): string[] {
  switch (event.type) {
    case 'phase':
      return verbose || ['recovering', 'rebooting', 'rolling_back'].includes(event.phase)
        ? [PHASE_WORDS[event.phase]]
        : [];
    case 'stage':
      return [`decided on ${count(event.steps.length, 'more step')}`];
    case 'step': {
      const state = { started: style.dim('start '), done: style.green('done  '), failed: style.red('FAILED') }[
        event.state
      ];
      return verbose || event.state !== 'started' ? [`${state} ${event.step.id}. ${stepName(event.step)}`] : [];
    }
    case 'output':
      return printableLines(event.text).map((line) => `${style.dim(`${event.step.id} |`)} ${line}`);
    case 'check':
      return [`${event.passed ? style.green('passed') : style.red('FAILED')} check: ${printable(event.name)}`];
    case 'waiting':
      return [`waiting for the lock, held by ${printable(event.holder)}`];
    case 'trace': {
      const [title, arrow] = event.direction === 'sent' ? ['request', '>'] : ['reply', '<'];
      return [style.bold(title), ...printableLines(event.text).map((line) => style.dim(`${arrow} ${line}`))];
    }
    case 'planned':
    case 'finished':
      return [];
  }
}
