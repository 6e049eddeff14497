import type { Schema } from '../../../core/definition.ts';
import { FLAG, TEXT } from '../../shared/contracts.ts';
import { ID } from '../entries.ts';

const dn = (description: string): Schema => ({ ...TEXT, pattern: '^[\\w.-]+=[^\\n]+$', description });

export const SETTINGS: Schema = {
  required: ['uri', 'base'],
  dependentRequired: { bind_dn: ['password'], password: ['bind_dn'] },
  properties: {
    uri: { ...TEXT, pattern: '^ldap[si]?://[^\\s,]*$', description: 'The server, as the host reaches it.' },
    base: dn('Accounts are looked for anywhere below this.'),
    users: { ...dn('Where new users go, below `base`.'), default: 'ou=people' },
    groups: { ...dn('Where new groups go, below `base`.'), default: 'ou=groups' },
    bind_dn: dn('Whom to bind as. Without it, the bind is SASL EXTERNAL, as over ldapi://.'),
    password: { ...TEXT, minLength: 1, description: 'The password of `bind_dn`.', 'x-secret': true },
    start_tls: { ...FLAG, description: 'By default, demanded of an ldap:// server other than the host itself.' },
    first_id: { ...ID, description: 'The lowest uid or gid to choose.', default: 10000 },
    last_id: { ...ID, description: 'The highest.', default: 59999 },
  },
};
