import { filterEntries } from '../../../core/collections.ts';
import type { Observed, ObserveRequest, Observer } from '../../../core/definition.ts';
import { Unknown } from '../../../core/state.ts';
import { sectionsOf, settingsOf } from '../../shared/output.ts';
import { NO_INIT } from '../image.ts';
import { faultInName, RESERVED } from './names.ts';
import observeText from './observe.sh';

/** What observe.sh found out about one script. */
export interface Script {
  readonly traits: ReadonlyMap<string, string>;
  readonly links: readonly string[];
  readonly tools: readonly string[];
}

/** How one manager of init scripts differs from another. */
export interface Manager {
  readonly system: string;
  /** For people. */
  readonly title: string;
  readonly description: string;
  /** The shell functions that common.sh asks of it. */
  readonly library: string;
  /** Matches the links that start a script at boot. */
  readonly bootLink: RegExp;
  /** Whether a script without a status action runs; undefined if nothing tells. */
  recalls(script: Script): boolean | undefined;
  obstacles(script: Script): { readonly cannot_enable?: string; readonly cannot_disable?: string };
}

/** The exit codes of `status` that mean that it does not run: the LSB's, and OpenRC's for inactive and crashed. */
const DOWN = ['1', '2', '3', '16', '32'];
/** OpenRC's for starting. */
const UP = ['0', '8'];

export function observerFor(manager: Manager, library: string): Observer {
  return {
    script: ({ keys, all }) => ({
      text: `${library}\n${observeText}`,
      args: keys.filter((key) => !faultInName(key)),
      env: { all: all ? '1' : '0', reserved: RESERVED.join(' ') },
    }),
    *parse(output, request): Iterable<[string, Observed | Unknown]> {
      for (const key of request.keys) {
        const fault = faultInName(key);
        if (fault) yield [key, new Unknown(fault)];
      }
      const section = sectionsOf(output);
      for (const key of section('found')) {
        const script = {
          traits: settingsOf(section(`script ${key}`)),
          links: section(`links ${key}`),
          tools: section('tools'),
        };
        yield [key, stateOf(key, script, manager, request)];
      }
    },
  };
}

function stateOf(key: string, script: Script, manager: Manager, request: ObserveRequest): Observed | Unknown {
  const path = `/etc/init.d/${key}`;
  const code = script.traits.get('code');
  const running =
    code === undefined ? manager.recalls(script) : UP.includes(code) || (DOWN.includes(code) ? false : undefined);
  if (running === undefined && (request.wanted(key)?.running !== undefined || request.inputs(key).on_change)) {
    const why = code === undefined ? `${path} has no status action` : `${path} status exited with ${code}`;
    return new Unknown(`${why}, so \`running\` and \`watch\` cannot be kept`);
  }
  const obstacles = {
    cannot_start: script.traits.has('offline') && NO_INIT,
    cannot_reload: script.traits.get('reload') !== '1' && 'has no reload action: use `on_change: restart`',
    cannot_mask: `cannot be \`masked\`: ${manager.title} has no masks. Use \`running: false\` and \`enabled: false\``,
    ...manager.obstacles(script),
  };
  return {
    running,
    enabled: script.links.some((link) => manager.bootLink.test(link)),
    masked: false,
    defined_in: path,
    ...filterEntries(obstacles, (_, value) => Boolean(value)),
    $detail: script.links.join('\n'),
  };
}
