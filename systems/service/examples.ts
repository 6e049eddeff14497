import type { Example } from '../../core/definition.ts';
import type { JsonObject } from '../../core/json.ts';

const NAME = 'ordain-example';
const FILE = `/etc/systemd/system/${NAME}.service`;
const CONFIGURATION = `/tmp/${NAME}.conf`;
const UNIT = '[Service]\nExecStart=/bin/sleep 600\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n';

const configured = (content: string, service: JsonObject): Record<string, JsonObject> => ({
  file: { [FILE]: { content: UNIT }, [CONFIGURATION]: { content } },
  service: { [NAME]: { watch: [`file:${CONFIGURATION}`], ...service } },
});

/** For systemd. */
export const examples: readonly Example[] = [
  {
    key: NAME,
    given: [
      configured('1', { running: true, enabled: true }),
      configured('2', { running: true }),
      configured('3', { running: true, on_change: 'reload' }),
      { service: { [NAME]: { running: false, enabled: false } } },
      configured('4', { running: false }),
      { file: { [FILE]: { content: `# Changed.\n${UNIT}` } }, service: { [NAME]: { running: false } } },
      { file: { [FILE]: 'absent' }, service: { [NAME]: 'absent' } },
    ],
    states: [{ masked: true }, 'absent'],
  },
  {
    key: NAME,
    // A mask is a link in /etc, so it cannot be set on a unit that lies there.
    given: { file: { [`/usr/local/lib/systemd/system/${NAME}.service`]: { content: UNIT } } },
    states: [{ masked: true }, { masked: false }],
  },
];
