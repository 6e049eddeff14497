import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerptOf } from '../../core/jq/excerpt.ts';
import { runFullJq } from '../../core/jq/full.ts';
import { compileQuery } from '../../core/jq/index.ts';
import type { Json } from '../../core/json.ts';
import { QueryError } from '../../core/query.ts';
import { inputOf, programOnState, programOnValue, state, value } from './jq-programs.ts';

const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 1000) };
const variables = fc.record({ x: fc.oneof(fc.constantFrom('a', 'b'), value), y: value });

/** As text, so that the order of keys counts too. */
function outcome(run: () => Json[]): string {
  try {
    return JSON.stringify(run());
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    // jq refuses a constant key that is not text when it compiles; closures do when they come to it.
    fc.pre(!error.message.endsWith('as object key'));
    return 'fails';
  }
}

test('on a value, compiled queries give what jq-web gives', () => {
  const agrees = fc.property(programOnValue, value, variables, (text, input, given) => {
    const expected = outcome(() => runFullJq(text, input, given));
    expect(outcome(() => compileQuery(text).onValue(input, given))).toBe(expected);
  });
  fc.assert(agrees, RUNS);
});

test('on the state, they give what jq-web gives on all of it, and need no more than they say they read', () => {
  const agrees = fc.property(programOnState, state, variables, (text, whole, given) => {
    const expected = outcome(() => runFullJq(text, whole, given));
    expect(outcome(() => compileQuery(text).onState(inputOf(whole), given))).toBe(expected);
    if (expected === 'fails') return;
    const reads = compileQuery(text).reads(given);
    if (reads === 'everything') return;
    const excerpt = excerptOf(inputOf(whole), { reads, systems: new Set(Object.keys(whole)), everything: false });
    expect(outcome(() => compileQuery(text).onValue(excerpt, given))).toBe(expected);
  });
  fc.assert(agrees, RUNS);
});

test('regular expressions match as they do in jq-web', () => {
  const pieces =
    'a b A 1 - _ . ^ $ | ( ) ? * + {2} {1,2} {,2} [ab] [^a] [a-c] [a-] [b-a] [\\d.] \\d \\w \\s \\b \\. \\W (?i) ] [';
  const pattern = fc.array(fc.constantFrom(...pieces.split(' ')), { maxLength: 6 }).map((parts) => parts.join(''));
  const text = fc.string({ unit: fc.constantFrom(...'aaabbA1-_. é\n'), maxLength: 5 });
  const agrees = fc.property(pattern, text, (x, input) => {
    const expected = outcome(() => runFullJq('test($x)', input, { x }));
    expect(outcome(() => compileQuery('test($x)').onValue(input, { x }))).toBe(expected);
  });
  fc.assert(agrees, RUNS);
});
