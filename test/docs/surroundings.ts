import type { Files } from '../support/cli.ts';

const PUBLIC_KEY = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)} ada`;
const call = (verb: string): object => ({ executable: 'greeting', args: [verb], input: 'stdin' });

/** A project with what the manual's examples refer to and do not show. An example replaces a file of the same name. */
export const SURROUNDINGS: Files = {
  'ordain.yaml': 'name: manual\n',
  'hosts.ini': `[web]\nweb[1:3]\n[balancers]\nlb\n[amsterdam]\nweb1\n[berlin]\nweb2\n[ldap]\nldap1
[all:vars]\nshop_port=80\nvault_ldap_password=not-a-real-one\n`,
  'roles/base/role.yaml': { state: {} },
  'roles/database/role.yaml': { state: {} },
  'roles/shop/role.yaml': { params: { port: { type: 'integer', default: 8080 } } },
  'roles/site/role.yaml': { params: { port: { type: 'integer', default: 8080 } } },
  'templates/shop.conf.j2': 'listen {{ port }};\n',
  'templates/ops.j2': '',
  'templates/shop/shop.conf.j2': '',
  'files/ada.pub': PUBLIC_KEY,
  'files/site/index.html': '',
  'files/srv/shop/shop.conf': '',
  'files/theme.zip': '',
  'library/pair': '#!/bin/sh\n# WANT_JSON\n',
  'node_modules/ordain-features/package.json': { name: 'ordain-features' },
  'node_modules/ordain-features/roles/features/role.yaml': { state: {} },
  'pull/trust.json': { project: 'manual', signers: [] },
  'systems/greeting.dsc.resource.json': {
    type: 'Example.Demo/Greeting',
    version: '1.0.0',
    get: call('get'),
    set: call('set'),
    delete: call('delete'),
    schema: { embedded: { required: ['path'], properties: { path: { type: 'string' }, words: { type: 'string' } } } },
  },
};
