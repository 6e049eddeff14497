import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { isObject, type Json } from '../../core/json.ts';
import { Unknown } from '../../core/state.ts';
import { type Module, recordName } from './program.ts';

const isWantedGone = (request: ObserveRequest, key: string): boolean => request.wanted(key)?.exists === false;

/** The arguments of `find_record`. */
const recordOf = (request: ObserveRequest, key: string): string[] => [
  recordName(key),
  String(request.inputs(key).salvage ?? ''),
];

/**
 * A goal exists when it is done: by the module's own word in check mode, or else by the record of its last run. An
 * undo has arrived, whichever way it goes, once the earlier arguments hold again.
 */
export function observerOf(module: Module): Observer {
  return module.settings.check_mode ? asking(module) : recalling(module);
}

function recalling(module: Module): Observer {
  return {
    script: (request) => ({
      text: module.script('while [ $# -gt 0 ]; do find_record "$1" "$2"; show_record; shift 2; done', false),
      args: request.keys.flatMap((key) => recordOf(request, key)),
    }),
    *parse(output, request) {
      const records = output.toString().split('\0');
      for (const [index, key] of request.keys.entries()) {
        const [earlier, last] = records.slice(2 * index, 2 * index + 2);
        const isGone = isWantedGone(request, key);
        const aim = earlier || (isGone ? '' : module.argumentsFor(key, request.inputs(key)));
        yield [key, { exists: (last === aim) !== isGone }];
      }
    },
  };
}

/** What is to go is still there for as long as the inverse would change something. */
function asking(module: Module): Observer {
  const { inverse } = module.settings;
  const isReversed = (request: ObserveRequest, key: string): boolean => Boolean(inverse) && isWantedGone(request, key);
  return {
    script: (request) => ({
      text: module.script(
        'unpack_module; while [ $# -gt 0 ]; do find_record "$1" "$2"; show_answer "$3"; shift 3; done',
      ),
      args: request.keys.flatMap((key) => [
        ...recordOf(request, key),
        module.argumentsFor(key, request.inputs(key), {
          ...(isReversed(request, key) && inverse),
          _ansible_check_mode: true,
        }),
      ]),
    }),
    *parse(output, request) {
      const parts = output.toString().split('\0');
      for (const [index, key] of request.keys.entries())
        yield [key, stateOf(parts[2 * index] ?? '', parts[2 * index + 1] ?? '', isReversed(request, key))];
    },
  };
}

function stateOf(output: string, errors: string, isReversed: boolean): Observed | Unknown {
  const answer = answerIn(output);
  if (!isObject(answer)) return new Unknown(`the module printed no JSON object${errors && `: ${errors}`}`);
  const why = answer.msg === undefined ? '' : `: ${answer.msg}`;
  if (answer.failed ?? answer.rc) return new Unknown(`the module failed in check mode${why}`);
  if (answer.skipped) return new Unknown(`the module skips check mode, so leave "check_mode" out of its system${why}`);
  return { exists: Boolean(answer.changed) === isReversed };
}

/** As Ansible does, this passes over the lines before and after the object. */
function answerIn(output: string): Json | undefined {
  try {
    return JSON.parse(/^[ \t]*\{.*\}[ \t\r]*$/ms.exec(output)?.[0] ?? '');
  } catch {
    return undefined;
  }
}
