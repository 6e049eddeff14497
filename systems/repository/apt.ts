import { elementsOf } from '../../core/conditions.ts';
import { defineSystem, GoalError, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import dpkgLockText from '../package/apt/lock.sh';
import lockText from '../package/lock.sh';
import aptText from './apt.sh';
import { implementationOf } from './manager.ts';
import { APT_PATHS } from './paths.ts';

const EXAMPLE = { url: 'file:/tmp/ordain-example', suites: ['./'], trusted: true, enabled: false };

export const aptRepository: SystemDefinition = defineSystem({
  system: 'apt',
  implements: 'repository',
  platform: '.pkg_mgr == "apt"',
  ...implementationOf({
    paths: APT_PATHS,
    trials: 'apt_trial',
    text: [lockText, dpkgLockText, aptText].join('\n'),
    render,
  }),
  examples: [{ key: 'ordain-example', states: [EXAMPLE, { ...EXAMPLE, architectures: ['all'] }, 'absent'] }],
});

function render(_: string, fields: Fields, options: Record<string, string>, key: string | undefined): string {
  const words = (field: string): string[] =>
    elementsOf(fields[field]).map((word) => {
      if (/^[^\s#]+$/.test(String(word))) return String(word);
      throw new GoalError(`${JSON.stringify(word)} is not one word.`, { field, hint: 'Give a list of words.' });
    });
  const [suites, components] = [words('suites'), words('components')];
  if (fields.url === undefined || suites.length === 0) {
    const hint = 'In "deb URL SUITE COMPONENT...", they are the first two. A flat repository has `suites: ["./"]`.';
    throw new GoalError('A repository for apt needs `url` and `suites`.', { hint });
  }
  if (suites.some((suite) => suite.endsWith('/') === components.length > 0)) {
    const hint = 'Most repositories have `components: [main]`.';
    throw new GoalError('A suite needs `components`, unless it ends in "/": then it has none.', {
      field: 'suites',
      hint,
    });
  }
  const settings = {
    Types: 'deb',
    URIs: fields.url,
    Suites: suites.join(' '),
    Components: components.join(' '),
    Architectures: words('architectures').join(' '),
    'Signed-By': key,
    Trusted: fields.trusted && 'yes',
    Enabled: fields.enabled === false && 'no',
    ...options,
  };
  return Object.entries(settings)
    .map(([name, value]) => (value ? `${name}: ${value}\n` : ''))
    .join('');
}
