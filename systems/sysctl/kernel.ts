import type { Call } from '../../core/definition.ts';
import { textIn } from '../shared/edits/goals.ts';
import type { Live } from '../shared/edits/kind.ts';
import changing from './kernel.sh';
import { canonicalName, canonicalValue, isName, pathOf } from './names.ts';
import text from './observe.sh';

/** Switching forwarding resets other parameters, so it goes first, and in an undo too. */
const rankOf = ({ args }: Call): number => (/forward(ing)?$/.test(String(args.name)) ? 0 : 1);

export const kernel: Live = {
  look: ({ keys }) => ({ text, args: keys.filter(isName).map(pathOf) }),

  describe(printed) {
    const values = new Map<string, string>();
    for (const [, given = '', value] of printed.matchAll(/^([^:\n]+):(.*)$/gm)) {
      const name = canonicalName(given);
      values.set(name, canonicalValue(`${values.get(name) ?? ''} ${value}`));
    }
    return ({ key, inputs }, found) => {
      const running = values.get(key);
      // One that the kernel has lost since it was written is still there to be taken back.
      const isThere = running !== undefined || (found && (!isName(key) || inputs.memory || inputs.live === false));
      return { fields: isThere ? { ...found, ...(running !== undefined && { running }) } : undefined };
    };
  },

  changing,
  argumentsFor: (calls) =>
    calls
      .filter(({ args, before }) => args.running !== undefined && args.running !== before.running)
      .sort((a, b) => rankOf(a) - rankOf(b))
      .flatMap(({ args, before }) => [pathOf(String(args.name)), textIn(args.running), textIn(before.running)]),
};
