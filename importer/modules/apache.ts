import type { Call, Converter } from '../call.ts';

const IS_ENABLED = 'test -e "/etc/apache2/mods-enabled/$module.load"';
const ENABLE = 'a2enmod -q "$module"';

function apacheModule(call: Call): void {
  const name = call.required('name');
  // These tell Ansible how to read Apache's own list, and the link says the same.
  call.ignore('identifier|ignore_configcheck|warn_mpm_absent|force');
  const declare = (run: string, check: string, undo: string): void =>
    call.goal('command', `Apache module ${name}`, { run, check, undo, env: new Map([['module', name]]) });
  const [disable, force] = ['a2dismod -q "$module"', 'a2dismod -q -f "$module"'];
  call.choose('state', 'present', {
    present: () => declare(ENABLE, IS_ENABLED, force),
    absent: () =>
      call.either(
        'force',
        false,
        () => declare(force, `! ${IS_ENABLED}`, ENABLE),
        () => declare(disable, `! ${IS_ENABLED}`, ENABLE),
      ),
  });
  call.limit("ansible_facts.os_family != 'Debian'", "Apache is not Debian's");
}

export const APACHE: Readonly<Record<string, Converter>> = { apache2_module: apacheModule };
