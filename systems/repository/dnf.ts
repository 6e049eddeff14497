import { defineSystem, GoalError, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import dnfLockText from '../package/dnf/lock.sh';
import lockText from '../package/lock.sh';
import dnfText from './dnf.sh';
import { implementationOf } from './manager.ts';
import { DNF_PATHS } from './paths.ts';

const EXAMPLE = { url: 'file:///tmp/ordain-example', enabled: false };

export const dnfRepository: SystemDefinition = defineSystem({
  system: 'dnf',
  implements: 'repository',
  platform: '.pkg_mgr == "dnf"',
  ...implementationOf({
    paths: DNF_PATHS,
    trials: 'dnf_trial',
    text: [lockText, dnfLockText, dnfText].join('\n'),
    render,
  }),
  examples: [{ key: 'ordain-example', states: [EXAMPLE, { ...EXAMPLE, options: { priority: 10 } }, 'absent'] }],
});

function render(name: string, fields: Fields, options: Record<string, string>, key: string | undefined): string {
  const foreign = ['suites', 'components', 'architectures', 'list'].find((field) => fields[field]);
  if (foreign) throw new GoalError(`\`${foreign}\` is for apt, and this host has dnf.`, { field: foreign });
  if (fields.url === undefined && !options.metalink && !options.mirrorlist)
    throw new GoalError('A repository for dnf needs `url`, or `metalink` or `mirrorlist` among its `options`.');
  const settings = {
    name,
    baseurl: fields.url,
    enabled: fields.enabled === false ? 0 : 1,
    gpgcheck: fields.trusted ? 0 : 1,
    gpgkey: key && `file://${key}`,
    ...options,
  };
  const lines = Object.entries(settings).map(([option, value]) => (value === undefined ? '' : `${option}=${value}\n`));
  return `[${name}]\n${lines.join('')}`;
}
