import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated } from '../jinja.ts';
import { isGiven } from './attributes.ts';
import { labelOf } from './edits.ts';

const NAME = 'name|service|unit';

function service(call: Call): void {
  // systemd is told to reload whenever a unit's file has changed.
  call.ignore('daemon_reload|daemon-reload|sleep|no_block');
  call.only('use', 'auto', 'systemd', 'service');
  // systemd takes no notice of it.
  if (call.get('pattern') !== undefined)
    call.limit("ansible_facts.service_mgr != 'systemd'", 'a "pattern" tells whether the service runs');
  call.only('scope', 'system');
  call.only('daemon_reexec|daemon-reexec', false);
  call.only('force', false);
  const marks = { enabled: call.flag('enabled'), masked: call.flag('masked') };
  const state = call.get('state');
  if (call.get(NAME) === undefined || (state === undefined && !isGiven(marks))) {
    if (call.outcome.unsettled.length === 0) call.unneeded();
    return;
  }
  const name = call.required(NAME);
  // A handler that starts or enables a service says how the service is to be.
  const triggers = call.takeTriggers();
  if (triggers && state === 'stopped') {
    throw new Unconvertible(
      'It stops the service only after a change, and a goal would keep it stopped.',
      'Declare it with "running: false"; or, if it is started again, give it a "watch".',
    );
  }
  if (state === undefined) {
    call.goal('service', name, marks);
    return;
  }
  const watch = /^(started|running)$/.test(String(state)) ? undefined : triggers;
  // A restart also starts it, unless a goal of its own says otherwise; and it does for a reload as well.
  const watching = (onChange: string, priority: number) => (): void => {
    call.goal('service', name, { running: true, ...marks, on_change: watch && onChange, priority }, watch);
    if (!watch)
      call.unsettled(
        `It would ${onChange} the service in every run.`,
        'Give the service a "watch" on what it must take up.',
      );
  };
  const changes = { restarted: watching('restart', -1), reloaded: watching('reload', -2) };
  const states = {
    'started|running': () => call.goal('service', name, { running: true, ...marks }),
    stopped: () => call.goal('service', name, { running: false, ...marks }),
  };
  call.choose('state', '', watch ? changes : isTemplated(state) ? states : { ...states, ...changes });
}

function reboot(call: Call): void {
  const watch = call.takeTriggers();
  call.ignore('msg|connect_timeout|pre_reboot_delay|post_reboot_delay|test_command');
  const isRequested = call.takeTest((text) => {
    const result = call.frame.play.results.get(/^(\w+)\.stat\.exists(\s*==\s*true)?$/i.exec(text)?.[1] ?? '');
    return (result?.kind === 'stat' && /^(\/var)?\/run\/reboot-required$/.test(String(result.path))) || undefined;
  });
  if (!watch && !isRequested)
    throw new Unconvertible(
      'It would reboot the host in every run.',
      'Declare a "reboot" with "watch", "if_required" or "check".',
    );
  call.note('The host reboots after the commit, and not between two steps.');
  call.goal('reboot', labelOf(call), { if_required: isRequested, within: call.integer('reboot_timeout') }, watch);
}

export const SERVICES: Readonly<Record<string, Converter>> = {
  service,
  systemd: service,
  systemd_service: service,
  sysvinit: service,
  reboot,
};
