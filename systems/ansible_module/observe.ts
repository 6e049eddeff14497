import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { isObject, type Json } from '../../core/json.ts';
import { Unknown } from '../../core/state.ts';
import { type Module, recordName } from './program.ts';

const isWantedGone = (request: ObserveRequest, key: string): boolean => request.wanted(key)?.exists === false;

/** A goal exists when it is done: by the module's own word in check mode, or else by the record of its last run. */
export function observerOf(module: Module): Observer {
  return module.settings.check_mode ? asking(module) : recalling(module);
}

function recalling(module: Module): Observer {
  return {
    script: ({ keys }) => ({
      text: module.script('for module_key do find_record "$module_key"; show_record; done', false),
      args: keys.map(recordName),
    }),
    *parse(output, request) {
      const records = output.toString().split('\0');
      for (const [index, key] of request.keys.entries()) {
        const isCurrent = records[index] === module.argumentsFor(key, request.inputs(key));
        yield [key, { exists: isWantedGone(request, key) ? records[index] !== '' : isCurrent }];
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
      text: module.script('unpack_module; for module_args do show_answer "$module_args"; done'),
      args: request.keys.map((key) =>
        module.argumentsFor(key, request.inputs(key), {
          ...(isReversed(request, key) && inverse),
          _ansible_check_mode: true,
        }),
      ),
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
