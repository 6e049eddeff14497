import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { ACCOUNTS, FOLDER } from '../file/actions.ts';
import { hint } from '../file/state.ts';
import accountText from '../shared/account.sh';
import { FLAG, input, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { ACCOUNTS_EXIST, after, attributes, HIDDEN, parameters, withdrawing } from '../tree/contracts.ts';
import { stencilOf } from '../tree/modes.ts';
import { treeObserver } from '../tree/observe.ts';
import { expressionOf, patterns } from '../tree/patterns.ts';
import { changing, treeBodies } from '../tree/scripts.ts';
import { sparedBy } from './neighbours.ts';
import { expand, normalize } from './normalize.ts';
import straysText from './strays.sh';
import sweepText from './sweep.sh';

const system = 'directory_tree';
const STRAYS = `${accountText}\n${straysText}`;

const INPUTS = {
  exact: input(FLAG, 'Remove whatever else is in the folder, but for what is excluded or declared by another goal.'),
  exclude: patterns('Globs for what is neither copied, nor removed, nor given an owner or a mode.'),
  ...attributes('the files and folders'),
  recurse: input(FLAG, "Give the owner, group and modes to all that is there. The default with no role's folder."),
  path: hint(TEXT, 'The folder.'),
  declared: after('The goals inside the folder.'),
  ...HIDDEN,
};

/** The arguments of `settle_on` in strays.sh. */
function settings(inputs: Fields): string[] {
  const { exact, recurse, owner, group, mode, directory_mode, exclude } = inputs;
  const octal = (given: Fields[string] | undefined): string | undefined =>
    given === 'preserve' || given === undefined ? undefined : String(given);
  const stencils = [
    stencilOf(octal(directory_mode), true),
    stencilOf(octal(mode), true),
    stencilOf(octal(mode), false),
  ];
  const words = [exact, recurse, owner, group].map((value) => String(value ?? ''));
  return [...words, stencils.join(':'), expressionOf(exclude), sparedBy(inputs).join('\n')];
}

const EXAMPLE = '/tmp/ordain-example-tree';

export const directoryTree: SystemDefinition = defineSystem({
  system,
  description: "A role's folder, copied or rendered; and the owner, the modes or the absence of all else in a folder.",
  enumerable: false,
  state: {
    properties: {
      source: { ...TEXT, description: "A folder of the role's, to copy.", 'x-folder': 'files' },
      template: { ...TEXT, description: "A folder of the role's, to render.", 'x-folder': 'templates' },
      ...INPUTS,
      swept: { ...TEXT, description: 'What holds for all else in the folder, in words. Ordain fills it in.' },
      files: { ...TEXTS, description: 'The declared files in the folder.', readOnly: true, 'x-watch': true },
    },
  },
  normalize,
  expand,
  observe: treeObserver({
    system,
    text: `${STRAYS}\ndifferences() { settle_on "$@" && found=$(strays) && printf %s "$found" | cut -f 5; }`,
    settings,
    describe: (swept) => ({ swept }),
  }),
  actions: {
    sweep: {
      description: 'Remove what does not belong in a folder, and give the rest its owner and mode.',
      params: { ...parameters(INPUTS), key: TEXT, path: TEXT, swept: TEXT, files: optional(TEXT) },
      let: ACCOUNTS,
      pre: { file: { $path: FOLDER }, ...ACCOUNTS_EXIST },
      post: { [system]: { $key: { swept: '$swept', files: '$files' } } },
      declared_only: true,
      ...treeBodies(system, ({ args }) => ({ text: changing(`${STRAYS}\n${sweepText}`), args: settings(args) })),
    },
    withdraw: {
      ...withdrawing(system, 'Bring back what was removed from a folder, and the owners and modes that were there.'),
      disturbs: ['file:$path'],
    },
  },
  examples: [
    {
      key: EXAMPLE,
      given: {
        command: {
          'ordain-example-tree': {
            run: `mkdir ${EXAMPLE} && touch ${EXAMPLE}/kept ${EXAMPLE}/stray`,
            creates: EXAMPLE,
            undo: `rm -r ${EXAMPLE}`,
          },
        },
      },
      states: [{ mode: '0600' }, { mode: '0600', exact: true, exclude: ['kept'] }],
    },
  ],
});
