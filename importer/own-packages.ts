import type { Call } from './call.ts';
import { mark } from './convert.ts';
import { expressionOf, loneExpression, operand } from './jinja.ts';
import type { Goal, Guards, Test } from './model.ts';
import type { Play } from './play.ts';

const ASKED = /query\('\.package\[\$name\][^']*', name=([^()]+)\)/g;

/** A `when` on a package of its own role is an error, as it could flap. One that holds once the package is there cannot. */
export function settleOwnPackages(call: Call): void {
  const { play, unit } = call.frame;
  const packages = play.goals.filter((goal) => goal.unit === unit && goal.system === 'package');
  const declaring = (name: string): Goal[] => packages.filter((goal) => namesOf(goal, play).includes(name));
  const askedIn = ({ text }: Test): string[] =>
    Array.from(text.matchAll(ASKED), ([, name = '']) => name.replaceAll('"', "'")).filter(
      (name) => declaring(name).length > 0,
    );
  const tests = call.guards.when.filter((test) => askedIn(test).length > 0);
  if (tests.length === 0 || !call.goals.some((goal) => play.goals.includes(goal))) return;
  const without = (guards: Guards): Guards => ({
    ...guards,
    when: guards.when.filter((test) => !tests.includes(test)),
  });
  for (const each of [call, ...call.goals]) each.guards = without(each.guards);
  const names = tests.flatMap(askedIn);
  const isChanged = names
    .flatMap(declaring)
    .some(({ fields }) => fields.exists === false || fields.version !== undefined);
  // Installing what is missing is all that such a goal does.
  const installs = ({ system, key }: Goal): boolean =>
    system === 'package' && tests.every(({ text }) => text === `query('.package[$name] == null', name='${key}')`);
  if (!isChanged && call.goals.every(installs)) return;
  if (isChanged || tests.some(({ text }) => /== null|\bnot\b/.test(text))) {
    const reason = 'It depends on a package that its role changes, so its goal would come and go.';
    mark(call, [{ reason, advice: 'Its goal is without that condition: see that this is right.' }]);
    return;
  }
  const once = `[1] if ${tests.map(({ text }) => operand(text)).join(' and ')} else []`;
  for (const goal of call.goals) goal.guards = { ...goal.guards, loops: [...goal.guards.loops, ['once', once]] };
}

/** As expressions, as far as the source tells. */
function namesOf({ key, guards }: Goal, play: Play): (string | undefined)[] {
  const variables = [key, ...guards.loops.map(([, list]) => list)].flatMap((value) =>
    typeof value === 'string' ? ((loneExpression(value) ?? value).match(/\w+/g) ?? []) : [],
  );
  const values = [key, guards.loops.map(([, list]) => list), variables.flatMap((name) => play.valuesOf(name))];
  return values.flat(2).map((name) => expressionOf(name));
}
