import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { calling, checkSeconds, isGuarded, probeOf } from './programs.ts';

const guardedIn = (request: ObserveRequest): string[] => request.keys.filter((key) => isGuarded(request.inputs(key)));

/** A command exists when it is done. One that only watches is always done, until what it watches changes. */
export const observe: Observer = {
  script(request) {
    const args = guardedIn(request).flatMap((key) => {
      const inputs = request.inputs(key);
      // Looking for a path takes no process, unless another user must do it.
      return [inputs.user === undefined ? String(inputs.creates ?? '') : '', ...probeOf(inputs)];
    });
    return { text: calling('observe'), args };
  },

  *parse(output, request) {
    const verdicts = output.toString().split('\n');
    const verdictOf = new Map(guardedIn(request).map((key, index) => [key, verdicts[index]]));
    for (const key of request.keys) yield [key, describe(request.inputs(key), verdictOf.get(key))];
  },
};

function describe(inputs: Fields, verdict: string | undefined): Observed | Unknown {
  if (!isGuarded(inputs)) return inputs.run === undefined ? new Unknown('no role declares it') : { exists: true };
  if (verdict === 'yes' || verdict === 'no') return { exists: verdict === 'yes' };
  return new Unknown(
    verdict === 'late'
      ? `its check did not end within ${checkSeconds(inputs)} s; \`timeout\` sets the limit`
      : `its check could not be run as ${String(inputs.user ?? 'this user')}; run with -b`,
  );
}
