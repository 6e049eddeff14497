import type { Observed, SystemDefinition } from '../../../core/definition.ts';
import { wordsOf } from '../../shared/output.ts';
import { heldAmong, nameIn, type Removal, type Section, trialSystem } from '../trials.ts';
import commonText from './common.sh';
import trialText from './trial.sh';

export const aptTrial: SystemDefinition = trialSystem({
  manager: 'apt',
  text: `${commonText}\n${trialText}`,
  installing,
  removing,
});

function installing(key: string, keys: readonly string[], section: Section): Observed {
  const lines = section(key);
  const failsAlone = keys.some((each) => each.startsWith('install ') && errorIn(section(each)));
  const error = errorIn(lines) ?? (failsAlone ? undefined : errorIn(section('together')));
  return {
    ...heldAmong(packagesOn(/^Inst/, lines), keys, section),
    ...(error && { unavailable: error }),
    is_held: section('held').includes(nameIn(key).replace(/:.*/, '')),
    index_is_current: section('index').length > 0,
    displaces: packagesOn(/^Remv/, lines),
  };
}

function removing(key: string, section: Section): Removal {
  const [name, targets] = [nameIn(key), section(`targets of ${key}`)];
  const facts = section(`facts of ${key}`).map((line) => line.split('|'));
  return {
    targets,
    others: [...new Set([...targets, ...packagesOn(/^(Remv|Purg)/, section(key))])].filter(
      (other) => other !== name && other !== name.split(':')[0],
    ),
    needed: new Set(facts.flatMap(([, ...depends]) => depends.join().split(/[\s,]+/))),
    isEssential: facts.some(([flags]) => flags?.includes('yes')),
    error: errorIn(section(key)),
  };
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
