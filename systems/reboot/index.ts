import { type Declared, defineSystem, GoalError, type Observed, type SystemDefinition } from '../../core/definition.ts';
import { isList } from '../../core/json.ts';
import { parseDuration } from '../../core/script.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { exportsOf } from '../file/validator.ts';
import { FLAG, input, insisting, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import rebootText from './reboot.sh';

const DEFAULT_LIMIT = 600;
const LONGEST_LIMIT = 86_400;
const DURATION = { type: ['string', 'number'] };

/** Debian's and Ubuntu's packages leave the first, and SUSE's the second. */
const NOT_REQUIRED = '[ ! -e /run/reboot-required ] && [ ! -e /run/reboot-needed ]';

/** Each test travels on a pipe, since it holds its variables and those may be secret. */
const OBSERVE = `for test do
  code=0
  printf %s "$test" | sh -euc 'eval "$(cat)"' >/dev/null 2>&1 || code=$?
  echo "$code"
done`;

const script = (description: string) => ({ ...input(TEXT, description), minLength: 1, 'x-script': true });

export const reboot: SystemDefinition = defineSystem({
  system: 'reboot',
  only_on: '.system == "Linux"',
  description: 'A reason to reboot the host after the commit. The run waits for the host to return.',
  enumerable: false,
  state: {
    properties: {
      watch: { ...TEXTS, description: 'What the host must boot again for.', 'x-watch': true },
      if_required: input(FLAG, 'Reboot when a package has left /run/reboot-required or /run/reboot-needed.'),
      check: script('Exits with 0 while no reboot is needed, and with 1 when one is.'),
      within: { ...input(DURATION, 'How long the host has to return. Ten minutes unless given.'), examples: ['20m'] },
      run: script("Reboots the host, in place of its init's own command."),
      env: input({ type: 'object' }, 'Variables for `check` and `run`.'),
      due: { ...FLAG, description: 'Whether the host asks for it. Filled in by itself.', 'x-volatile': true },
    },
  },
  normalize,
  inImage: () => ({ omitted: 'is left out: an image has yet to boot' }),
  observe: {
    script: ({ keys, inputs }) => ({
      text: OBSERVE,
      args: keys.map((key) => testOf(inputs(key))),
    }),
    parse(output, { keys }) {
      const codes = output.toString().split('\n');
      return keys.map((key, index) => [key, stateOf(codes[index])]);
    },
  },
  examples: [{ key: 'ordain-example', states: [{ check: 'true' }] }],
  actions: {
    boot: {
      description: 'Reboot the host, once all else is committed.',
      params: {
        name: TEXT,
        watch: optional(TEXT),
        within: optional(DURATION),
        run: optional(TEXT),
        env: optional({ type: 'object' }),
      },
      ...insisting([['.host.self.system == "Linux"', '"only on Linux can a reboot be proved"']]),
      pre: { reboot: { $name: { exists: true } } },
      post: { reboot: { $name: { due: false, watch: '$watch' } } },
      reboots: true,
      declared_only: true,
      run: ({ args }) => ({
        text: args.run === undefined ? rebootText : `${exportsOf(args.env)}${args.run}`,
        timeout: parseDuration(args.within) ?? DEFAULT_LIMIT,
      }),
    },
  },
});

function normalize({ key, fields }: Declared): Declared {
  const { exists, watch, if_required: ifRequired, check, within, due } = fields;
  if (exists === false || due === true) {
    throw new GoalError('A reboot is declared by its reasons.', { hint: 'Give it `watch`, `if_required` or `check`.' });
  }
  if (!ifRequired && check === undefined && !isList(watch)) {
    throw new GoalError('Nothing says when this reboot is needed.', { hint: 'Add `watch`, `if_required` or `check`.' });
  }
  const limit = within === undefined ? DEFAULT_LIMIT : parseDuration(within);
  if (!limit || limit > LONGEST_LIMIT) {
    const hint = 'Write a number of seconds, or text such as 90s or 20m, up to 24h.';
    throw new GoalError(`${JSON.stringify(within)} is not a time limit.`, { field: 'within', hint });
  }
  return { key, fields: { ...fields, due: false } };
}

function testOf({ if_required: ifRequired, check = ':', env }: Fields): string {
  return `${ifRequired ? `${NOT_REQUIRED} || exit 1\n` : ''}${exportsOf(env)}${check}`;
}

/** A check that is broken must not reboot the host. */
function stateOf(code: string | undefined): Observed | Unknown {
  return code === '0' || code === '1'
    ? { due: code === '1' }
    : new Unknown(`its check exited with ${code}, where 0 means that no reboot is needed and 1 that one is`);
}
