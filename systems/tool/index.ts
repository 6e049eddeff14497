import { defineSystem, GoalError, type SystemDefinition } from '../../core/definition.ts';
import { readOnly, TEXT } from '../shared/contracts.ts';
import observeText from './observe.sh';

const PROGRAM = /^(?:[\w+][\w.+-]*|(?:\/[\w.+@-]+)+)$/;

export const tool: SystemDefinition = defineSystem({
  system: 'tool',
  description: 'A program that the host can run. Its key is a name on the PATH or an absolute path; `a|b` is either.',
  enumerable: false,
  state: { properties: { path: readOnly(TEXT, 'Where it is.') } },
  advice: 'Install $key on the host, or declare the package that has it.',
  normalize: (goal) => {
    if (goal.key.split('|').every((name) => PROGRAM.test(name))) return goal;
    throw new GoalError(`${JSON.stringify(goal.key)} cannot name a program.`, {
      hint: 'Give a name such as git, or an absolute path, with no arguments.',
    });
  },
  observe: {
    script: () => observeText,
    *parse(output) {
      for (const [, key = '', path] of output.toString().matchAll(/(.*?)\0(.*?)\n\0/gs)) yield [key, { path }];
    },
  },
});
