import { existsSync } from 'node:fs';
import { type Files, type RunOptions, scratch } from './cli.ts';
import { reportOf } from './web-role.ts';

/** A temporary folder that stands for this machine. `@/` in any file stands for its path. */
export function localHost(files: Files = {}) {
  const folder = scratch();
  const write = (more: Files) => {
    for (const [name, content] of Object.entries(more)) {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
      folder.write({ [name]: text.replaceAll('@/', `${folder.dir}/`) });
    }
  };
  const json = (args: readonly string[], options?: RunOptions) => {
    const run = folder.run([...args, '--json'], options);
    return {
      code: run.code,
      text: run.text,
      ...(run.code === 1 ? JSON.parse(run.stdout) : reportOf(run, 'localhost')),
    };
  };
  write(files);
  return {
    folder,
    write,
    json,
    /** Runs a command that changes the host. */
    change: (...args: string[]) => json([...args, '--yes']),
    read: (name: string) => (existsSync(folder.path(name)) ? folder.read(name) : undefined),
    exists: (name: string) => existsSync(folder.path(name)),
  };
}

/** A project's own files, with these roles assigned to this machine. */
export function projectFiles(assigned: object, name = 'shop'): Files {
  return {
    'ordain.yaml': { name, inventory: 'hosts.yml' },
    'hosts.yml': { all: { hosts: { localhost: { ansible_connection: 'local', ordain_roles: assigned } } } },
  };
}
