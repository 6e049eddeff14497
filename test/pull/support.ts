import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Decrypter } from 'age-encryption';
import { expect } from 'vitest';
import { seal } from '../../project/vault/envelope.ts';
import { enrolHost } from '../../pull/host-keys.ts';
import { initKeys } from '../../pull/project-keys.ts';
import { type Run, scratch } from '../support/cli.ts';

export const VAULT_PASSWORD = 'marker-vault-password';

export function vaulted(text: string): string {
  return seal(Buffer.from(text), Buffer.from(VAULT_PASSWORD));
}

/** As the value of a key that is indented by `indent`. */
export function inline(text: string, indent = ''): string {
  return `!vault |\n${vaulted(text).trimEnd().replace(/^/gm, `${indent}  `)}`;
}

/** A project whose hosts web1 and web2 are folders of this machine, each enrolled. `@/` in a file is the test's folder. */
export async function pullFleet(files: Readonly<Record<string, string>>) {
  const folder = scratch();
  const write = (more: Readonly<Record<string, string>>): void => {
    for (const [name, text] of Object.entries(more)) folder.write({ [name]: text.replaceAll('@/', `${folder.dir}/`) });
  };
  write({
    'ordain.yaml': 'name: shop\ninventory: hosts.ini\n',
    'hosts.ini': `[web]\nweb1\nweb2\n[all:vars]\nansible_connection=local\nordain_state_dir=@/state-{{ inventory_hostname }}\nout=@/out-{{ inventory_hostname }}\n`,
    '.vault': VAULT_PASSWORD,
    'memory/.keep': '',
    ...files,
  });
  const signingKey = folder.path('signing.pem');
  const { signer } = initKeys({ cwd: folder.dir, signingKey });
  const enrol = async (host: string, trust: object = {}): Promise<string> => {
    const keys = folder.path(`keys-${host}`);
    const recipient = await enrolHost({ keys });
    const whole = {
      format: 1,
      project: 'shop',
      host,
      signers: [signer],
      state_dir: folder.path(`state-${host}`),
      ...trust,
    };
    folder.write({ [`keys-${host}/trust.json`]: whole, [`pull/hosts/${host}.pub`]: recipient });
    chmodSync(`${keys}/trust.json`, 0o600);
    return recipient;
  };
  for (const host of ['web1', 'web2']) await enrol(host);
  const vault = ['--vault-password-file', '.vault'];
  const env = { XDG_RUNTIME_DIR: folder.path('memory') };
  const tryBundle = (...args: string[]): Run =>
    folder.run(['bundle', '--signing-key', signingKey, ...vault, ...args], { env });
  const pullArgs = (host: string, ...args: string[]): string[] => ['pull', '--keys', `keys-${host}`, '--json', ...args];
  return {
    ...{ folder, write, enrol, signingKey, tryBundle, pullArgs, env },
    bundle(...args: string[]): Run {
      const run = tryBundle(...args);
      expect(run.code, run.text).toBe(0);
      return run;
    },
    pull(host: string, source = 'bundles', ...args: string[]) {
      const run = folder.run(pullArgs(host, source, ...args), { env });
      return { ...run, ...JSON.parse(run.stdout) };
    },
    /** Runs a command of push mode on web1, and gives that host's report. */
    push(...args: string[]) {
      const run = folder.run([...args, '-l', 'web1', '--json', ...vault]);
      expect(run.code, run.text).toBe(0);
      return JSON.parse(run.stdout).hosts.web1;
    },
    read: (name: string): string | undefined => (existsSync(folder.path(name)) ? folder.read(name) : undefined),
    /** All that a host can get out of its bundle, with the vaults decoded too. */
    async opened(host: string): Promise<string> {
      const decrypter = new Decrypter();
      decrypter.addIdentity(folder.read(`keys-${host}/host.key`).trim());
      const text = gunzipSync(
        await decrypter.decrypt(ciphertextOf(readFileSync(folder.path(`bundles/${host}.bundle`)))),
      ).toString();
      const { vaults } = JSON.parse(text.slice(0, text.indexOf('\n'))).manifest;
      return [text, ...Object.values<string>(vaults).map((each) => Buffer.from(each, 'base64').toString())].join('\n');
    },
  };
}

function ciphertextOf(bundle: Buffer): Buffer {
  return bundle.subarray(bundle.indexOf('age-encryption.org/v1'));
}
