import { type Contract, defineSystem, type Schema, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { ACCESS } from '../download/request.ts';
import { FOLDER } from '../file/actions.ts';
import { FLAG, input, readOnly, TEXT, TEXTS, tools } from '../shared/contracts.ts';
import { after, HIDDEN, parameters } from '../tree/contracts.ts';
import { treeBodies } from '../tree/scripts.ts';
import { expand, normalize } from './normalize.ts';
import { observe } from './observe.ts';
import { calling } from './scripts.ts';

const INPUTS = {
  update: input(FLAG, '`false` stays where it is on a branch, and asks the server nothing.'),
  force: input(FLAG, 'Edits to tracked files are drift, and they and local commits are set aside.'),
  depth: input({ type: 'integer', minimum: 1 }, 'Fetch only this many commits, of this version alone.'),
  single_branch: input(FLAG, 'Fetch no other branch.'),
  refspec: input({ ...TEXT, pattern: '^[^-]' }, 'One more refspec to fetch, for a commit that is on no branch.'),
  submodules: input(FLAG, '`false` leaves submodules alone.'),
  remote: input(TEXT, "The remote's name. `origin` by default."),
  verify_commit: input(FLAG, "Demand a signature, on the commit or the tag, that the owner's keys verify."),
  owner: input({ ...TEXT, pattern: '^[^\\d-]' }, 'The name of the user who owns the folder, and as whom git runs.'),
  ...ACCESS,
  key_file: input(TEXT, 'A private SSH key on the host.'),
  accept_new_host_key: input(FLAG, "Trust an SSH server's key if none is known for it."),
  ssh_options: input(TEXTS, 'Options for ssh -o, such as `Port=2222`.'),
  ...HIDDEN,
};

const about = (fields: Fields): Contract => ({ git: { $path: fields } });
const volatile = (description: string): Schema => ({ ...readOnly(TEXT, description), 'x-volatile': true });

const CHECKING_OUT = {
  params: { ...parameters(INPUTS), path: TEXT, repository: TEXT, version: TEXT },
  post: about({ repository: '$repository', version: '$version' }),
  declared_only: true,
  disturbs: ['file:$path', 'directory_tree:$path', 'command', 'tool', 'output'],
};

const CLONING = treeBodies('git', calling('clone'));
const EXAMPLE = '/tmp/ordain-example-git';
const COMMIT = 'git -c user.name=Example -c user.email=example@localhost commit -q';

export const git: SystemDefinition = defineSystem({
  system: 'git',
  description: 'A checkout of a git repository, by the absolute path of its folder.',
  enumerable: false,
  state: {
    properties: {
      repository: { ...TEXT, description: 'A URL, USER@HOST:PATH, or a path on the host.' },
      version: { ...TEXT, description: "A tag, a commit, or a branch to follow. By default the server's own branch." },
      ...INPUTS,
      commit: readOnly(TEXT, 'The commit that is checked out.'),
      branch: readOnly(TEXT, 'The branch that is checked out.'),
      in_the_way: volatile('What another version would overwrite.'),
      holds: volatile('What would be lost with the checkout.'),
      keys: after('The goals that git needs: its package, its folder, and keys.'),
    },
  },
  normalize,
  expand,
  observe,
  actions: {
    clone: {
      description: 'Clone a repository into a folder. No file that is there is overwritten.',
      ...CHECKING_OUT,
      pre: { ...about({ exists: false }), file: { $path: FOLDER }, ...tools('git') },
      ...CLONING,
      undo: (call) => (call.args.salvage ? CLONING.undo(call) : calling('undo_clone')(call)),
    },
    check_out: {
      description: 'Fetch a version, unless it is pinned and here, and check it out.',
      ...CHECKING_OUT,
      let: { forced: ({ force }) => force === true, obstacle: '.git[$path].in_the_way' },
      pre: { ...about({ exists: true }), ...tools('git') },
      guard: '$forced or $obstacle == null',
      refusal: '$path has $obstacle. Commit and push, or say force: true.',
      save: calling('save_checkout'),
      run: calling('enter_repository; in_repository check_out'),
      undo: calling('undo_checkout'),
    },
    remove: {
      description: 'Remove a checkout. Files that git does not track stay.',
      params: { path: TEXT },
      let: { holds: '.git[$path].holds' },
      pre: { ...about({ exists: true }), ...tools('git') },
      guard: '$holds == null',
      refusal: '$path holds $holds.',
      post: about({ exists: false }),
      declared_only: true,
      ...treeBodies('git', calling('remove_repository')),
    },
  },
  examples: [
    {
      key: EXAMPLE,
      given: {
        package: { git: 'present' },
        command: {
          'ordain-example-git': {
            run: `git init -q ${EXAMPLE}.origin; cd ${EXAMPLE}.origin; for v in v1 v2; do echo $v >f; git add f; ${COMMIT} -m $v; git tag $v; done`,
            creates: `${EXAMPLE}.origin`,
            undo: `rm -rf ${EXAMPLE}.origin`,
          },
        },
      },
      states: [
        { repository: `${EXAMPLE}.origin`, version: 'v1' },
        { repository: `${EXAMPLE}.origin`, version: 'v2' },
        'absent',
      ],
    },
  ],
});
