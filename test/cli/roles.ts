import { type Scratch, scratch } from '../support/cli.ts';

/** A scratch folder whose `role.yaml` declares `motd` in it, and whatever `extra` adds to the state. */
export function motdFolder(extra: (folder: Scratch) => object = () => ({})): Scratch {
  const folder = scratch({ motd: 'old\n' });
  const state = { file: { [folder.path('motd')]: { content: 'new\n' } }, ...extra(folder) };
  return folder.write({ 'role.yaml': { name: 'motd', state } });
}

/** The same, with a command that runs once `motd` is written. */
export function motdThen(run: string): Scratch {
  return motdFolder((folder) => ({
    command: {
      finish: {
        run,
        cwd: folder.dir,
        creates: folder.path('finished'),
        undo: 'rm -f finished',
        requires: [`file:${folder.path('motd')}`],
      },
    },
  }));
}

/** Leaves `started`, and waits for the test to write `go`. */
export const WAIT_FOR_GO =
  'touch started; echo patience; until [ -e go ] || [ ! -e started ]; do sleep 0.1; done; touch finished';
