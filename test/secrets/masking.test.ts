import { describe, expect, it } from 'vitest';
import { MASK, maskProblem, Secrets } from '../../core/secrets.ts';
import { type Scratch, scratch } from '../support/cli.ts';

describe('masking', () => {
  it('keeps a column only where no mask comes before it', () => {
    const secrets = new Secrets();
    secrets.add('abc-123-xyz');
    const sources = [1, 15].map((column) => ({ file: 'f', line: 1, column, text: 'a abc-123-xyz bad' }));
    expect(maskProblem({ kind: 'k', message: 'Bad.', sources }, secrets).sources).toEqual([
      { file: 'f', line: 1, column: 1, text: `a ${MASK} bad` },
      { file: 'f', line: 1, text: `a ${MASK} bad` },
    ]);
  });

  it('covers secrets that overlap, and ones too long for a regular expression', () => {
    const secrets = new Secrets();
    const long = 'k3'.repeat(50_000);
    secrets.add(['abc-123', '123-xyz', long]);
    expect(secrets.mask(`<abc-123-xyz> <${long}>`)).toBe(`<${MASK}> <${MASK}>`);
  });

  it('leaves an ordinary word alone only where it is incidental and stands in the open', () => {
    const secrets = new Secrets();
    secrets.publish('/srv/shop admin hunter22');
    secrets.addIncidental(['shop', 'admin', 'hunter22', 'dragon', 22, 4711]);
    secrets.add('admin');
    expect(secrets.mask('shop admin hunter22 dragon dragonfly')).toBe(`shop ${MASK} ${MASK} ${MASK} dragonfly`);
    expect(secrets.maskJson([22, 4711])).toEqual([22, MASK]);
  });
});

describe('a vault file that holds settings', () => {
  const project = (vault: object, files: (dir: string) => object): Scratch => {
    const folder = scratch({ password: 'x\n', 'ansible.cfg': '[defaults]\nvault_password_file=password\n' });
    folder.write({
      'ordain.yaml': { name: 'p', inventory: 'hosts.ini' },
      'hosts.ini': 'here ansible_connection=local\n',
      'group_vars/all/vault.yml': vault,
      'group_vars/all/roles.yml': { ordain_roles: { shop: {} } },
      'roles/shop/role.yaml': { state: { file: files(folder.dir) } },
      'roles/shop/templates/db.j2':
        '[main]\n{{ user }} {{ app }} {{ kind }} {{ port }} {{ enabled }}\n{{ db.password }}\n',
    });
    folder.run(['vault', 'encrypt', 'group_vars/all/vault.yml']);
    return folder;
  };
  const settings = { user: 'root', app: 'shop', kind: 'file', port: 22, enabled: true };
  const files = (dir: string): object => ({
    [`${dir}/db.conf`]: { template: 'db.j2' },
    [`${dir}/shop.conf`]: { content: '[main]\nchroot as root, port 22\n' },
  });

  it('leaves the plan and the diffs of other files readable', () => {
    const folder = project({ ...settings, db: { password: 'hunter22' } }, files);
    const { stdout } = folder.run(['plan']);
    expect(stdout).toMatch(/shop\.conf {2}create\n +because role shop declares it\n +type: file/);
    expect(stdout).toContain('+chroot as root, port 22');
    expect(stdout).toContain('(no diff: it holds a secret)');
    expect(folder.run(['apply', '--yes']).code).toBe(0);
    folder.write({ 'state.json': folder.run(['snapshot']).stdout });
    expect(folder.run(['plan', '--state', 'state.json']).stdout).toContain('Nothing to do');
  });

  it('masks a password even if it is an ordinary word', () => {
    expect(project({ ...settings, db: { password: 'shop' } }, files).run(['plan']).stdout).not.toContain('shop');
  });
});
