import { defineSystem, type Observed, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { sectionsOf, wordsOf } from '../shared/output.ts';
import commonText from './common.sh';
import trialText from './trial.sh';

type Section = (name: string) => readonly string[];

const answer = (schema: Record<string, string | typeof TEXT>, description: string) => ({
  ...readOnly(schema, description),
  'x-volatile': true,
});

/** Apart from `package`, so that apt is asked only about the packages that are to change. */
export const aptTrial: SystemDefinition = defineSystem({
  system: 'apt_trial',
  description: 'What apt would do for "install NAME[=VERSION]", "remove NAME" or "purge NAME".',
  enumerable: false,
  state: {
    properties: {
      refusal: answer(TEXT, 'Why it cannot be done.'),
      unavailable: answer(TEXT, 'Why it cannot be done with the index as it is.'),
      is_held: answer(FLAG, 'The package is on hold.'),
      index_is_current: answer(FLAG, 'Refreshing the index would change nothing.'),
      displaces: answer(TEXTS, 'The other packages that would be removed.'),
      takes_along: answer(TEXTS, 'The packages that are one with it: each depends on the other.'),
      deletes: answer(TEXTS, 'What purging deletes.'),
    },
  },
  observe: {
    script: () => `${commonText}\n${trialText}`,
    parse: (output, { keys }) => {
      const section = sectionsOf(output);
      return keys.map((key) => [
        key,
        key.startsWith('install ') ? installing(key, keys, section) : removing(key, section),
      ]);
    },
  },
});

function installing(key: string, keys: readonly string[], section: Section): Observed {
  const named = new Set(keys.map((each) => nameIn(each)));
  const lines = section(key);
  const held = packagesOn(/^Inst/, lines).find((name) => !named.has(name) && section('held').includes(name));
  const failsAlone = keys.some((each) => each.startsWith('install ') && errorIn(section(each)));
  const error = errorIn(lines) ?? (failsAlone ? undefined : errorIn(section('together')));
  return {
    ...(held && { refusal: `it would change ${held}, which is held` }),
    ...(error && { unavailable: error }),
    is_held: section('held').includes(nameIn(key).replace(/:.*/, '')),
    index_is_current: section('index').length > 0,
    displaces: packagesOn(/^Remv/, lines),
  };
}

function removing(key: string, section: Section): Observed {
  const [name, targets] = [nameIn(key), section(`targets of ${key}`)];
  const facts = section(`facts of ${key}`).map((line) => line.split('|'));
  const needed = new Set(facts.flatMap(([, ...depends]) => depends.join().split(/[\s,]+/)));
  const others = [...new Set([...targets, ...packagesOn(/^(Remv|Purg)/, section(key))])].filter(
    (other) => other !== name && other !== name.split(':')[0],
  );
  const isOneWithIt = (other: string): boolean => needed.has(other) || targets.includes(other);
  const foreign = targets.find((target) => target !== name && !section('brought by Ordain').includes(target));
  const held = [name, ...others.filter(isOneWithIt)].find(
    (each) => section('held').includes(each) && !section('held by Ordain').includes(each),
  );
  const refusal =
    (foreign && `it is a virtual name, which ${foreign} provides: declare that absent`) ||
    (held && `${held} is held: release it first, with \`held: false\``) ||
    (facts.some(([flags]) => flags?.includes('yes')) && 'it is essential to the system') ||
    errorIn(section(key));
  return {
    ...(refusal && { refusal }),
    displaces: others.filter((other) => !isOneWithIt(other)),
    takes_along: others.filter(isOneWithIt),
    deletes: section(`deleted by ${key}`),
  };
}

function nameIn(key: string): string {
  return key.replace(/^\w+ |=.*/g, '');
}

function packagesOn(verb: RegExp, lines: readonly string[]): string[] {
  return lines.filter((line) => verb.test(line)).map((line) => wordsOf(line)[1] ?? '');
}

/** apt's own words: its errors, and the indented lines that name unmet dependencies or a virtual name's providers. */
function errorIn(lines: readonly string[]): string | undefined {
  if (!lines.includes('E: failed')) return undefined;
  const details = /^E: (?!failed$)|: (Pre)?Depends:|: (Conflicts|Breaks):|is a virtual package|^ {2}\S+ \d\S*$/;
  return `apt says: ${lines.flatMap((line) => (details.test(line) ? line.replace(/^E: /, '').trim() : [])).join('; ')}`;
}
