import {
  type ActionDefinition,
  type Call,
  type Declared,
  defineSystem,
  GoalError,
  type SystemDefinition,
} from '../../../core/definition.ts';
import type { Script } from '../../../core/script.ts';
import type { Fields } from '../../../core/state.ts';
import { FLAG, input, insisting, optional, TEXT, tools } from '../../shared/contracts.ts';
import { LOCK_TIMEOUT } from '../actions.ts';
import dpkgLockText from '../apt/lock.sh';
import lockText from '../lock.sh';
import changeText from './change.sh';
import { observe } from './observe.ts';

const ANSWER = { type: ['string', 'null'] } as const;
const SUBJECT = { question: TEXT, package: optional(TEXT) };
const NONE = { value: null, seen: false };

const escaped = (text: string): string =>
  text.replace(/[\\\s]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));

const ownerOf = (question: string): string => question.replace(/\/.*/, '');

/** Gives each call's question the fields that `answerOf` picks. Fields that it leaves out stay. */
function setting(answerOf: (call: Call) => Fields): (...calls: Call[]) => Script {
  return (...calls) => {
    const answers = calls.map((call) => {
      const { password, value, seen } = answerOf(call);
      const question = String(call.args.question);
      const type = typeof password === 'string' ? 'password' : 'string';
      const answer = password ?? value ?? (password === null || value === null ? null : undefined);
      return { question, owner: call.args.package ?? ownerOf(question), type, answer, seen: seen ?? call.before.seen };
    });
    const commands = answers.flatMap(({ question, answer, seen = false }) => [
      ...(answer === null ? [`RESET ${question}\n`] : []),
      ...(typeof answer === 'string' ? [`SET ${question} ${escaped(answer)}\n`] : []),
      `FSET ${question} seen ${seen}\n`,
    ]);
    return {
      text: [lockText, dpkgLockText, changeText, 'set_answers "$@"'].join('\n'),
      args: answers.filter(({ answer, seen }) => answer === null && !seen).map(({ question }) => question),
      env: { lock_timeout: String(LOCK_TIMEOUT) },
      files: {
        questions: answers.map(({ owner, question, type }) => `${owner} ${question} ${type}\n`).join(''),
        commands: commands.join(''),
      },
    };
  };
}

const COMMON: ActionDefinition = {
  ...insisting(),
  declared_only: true,
  batch: true,
  undo: setting(({ before }) => ({ ...NONE, ...before })),
};

export const debconf: SystemDefinition = defineSystem({
  system: 'debconf',
  only_on: '.os_family == "Debian"',
  description: "The answer to a question that a Debian package asks as it is installed, by the question's name.",
  enumerable: false,
  precedes: ['package'],
  needs: tools('debconf-communicate'),
  state: {
    properties: {
      value: {
        type: ['string', 'boolean', 'integer', 'array', 'null'],
        items: TEXT,
        description: 'The answer. A list answers a question with several choices.',
      },
      password: { ...ANSWER, description: 'The answer, in place of `value`, if it is secret.', 'x-secret': true },
      seen: { ...FLAG, description: 'Whether debconf counts the question as asked. True unless declared.' },
      package: input(TEXT, 'The package that asks. By default, the part of the name before the first "/".'),
    },
  },
  normalize,
  observe,
  actions: {
    answer: {
      description: 'Store an answer. A package that is installed already is not configured again.',
      params: {
        ...SUBJECT,
        value: optional(ANSWER),
        password: optional({ ...ANSWER, 'x-secret': true }),
        seen: optional(FLAG),
      },
      post: { debconf: { $question: { exists: true, value: '$value', password: '$password', seen: '$seen' } } },
      ...COMMON,
      run: setting(({ args }) => args),
    },
    reset: {
      description: "Take an answer back, so that the question has its package's default.",
      params: SUBJECT,
      pre: { debconf: { $question: { exists: true } } },
      post: { debconf: { $question: { exists: false } } },
      ...COMMON,
      run: setting(() => NONE),
    },
  },
  examples: [{ key: 'ordain-example/greeting', states: [{ value: 'hello' }, { value: 'good day' }, 'absent'] }],
});

function normalize({ key, fields }: Declared): Declared {
  if (!/^\w[\w.+-]*(\/[\w.+-]+)+$/.test(key)) {
    const hint = 'It is PACKAGE/QUESTION, as `debconf-show PACKAGE` lists it.';
    throw new GoalError(`${JSON.stringify(key)} cannot be the name of a question.`, { hint });
  }
  const { package: owner = ownerOf(key), value, password } = fields;
  if (!/^\w[\w.+-]*$/.test(String(owner)))
    throw new GoalError(`${JSON.stringify(owner)} cannot be the name of a package.`, { field: 'package' });
  if (fields.exists === false) return { key, fields: { ...fields, package: owner } };
  const [answer, ...others] = [value, password].filter((each) => each !== undefined && each !== null);
  if (answer === undefined || others.length > 0) throw new GoalError('An answer has either `value` or `password`.');
  const field = typeof password === 'string' ? 'password' : 'value';
  const text = Array.isArray(answer)
    ? answer.map((choice) => String(choice).replaceAll(',', '\\,')).join(', ')
    : String(answer);
  if (/[\0\r\n]|\\n|^\s/.test(text)) {
    const hint = 'It has no line break, no "\\n" and no white space at its start.';
    throw new GoalError('debconf cannot keep this answer as it is.', { field, hint });
  }
  return { key, fields: { seen: true, ...fields, package: owner, [field]: text } };
}
