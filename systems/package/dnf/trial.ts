import type { Observed, SystemDefinition } from '../../../core/definition.ts';
import { wordsOf } from '../../shared/output.ts';
import { heldAmong, nameIn, type Removal, type Section, trialSystem } from '../trials.ts';
import commonText from './common.sh';
import trialText from './trial.sh';

const NO_MATCH = /(?:No match|All matches were filtered out .*) for argument: (\S+)/;

export const dnfTrial: SystemDefinition = trialSystem({
  manager: 'dnf',
  text: `${commonText}\n${trialText}`,
  installing,
  removing,
});

function installing(key: string, keys: readonly string[], section: Section): Observed {
  const lines = section(key);
  const failsAlone = keys.some((each) => each.startsWith('install ') && errorIn(section(each)));
  const error = errorIn(lines) ?? (failsAlone ? undefined : errorIn(concerning(key, section('together'))));
  return {
    ...heldAmong(packagesOn('in', lines), keys, section),
    ...(error && { unavailable: error }),
    is_held: section('held').includes(nameIn(key)),
    index_is_current: section('index').length > 0,
    displaces: packagesOn('out', lines),
  };
}

/** Where dnf names the arguments that it cannot find, the others are not at fault. */
function concerning(key: string, lines: readonly string[]): readonly string[] {
  if (!lines.some((line) => NO_MATCH.test(line))) return lines;
  const spec = key.replace('install ', '').replace('=', '-');
  const own = lines.find((line) => NO_MATCH.exec(line)?.[1] === spec);
  return own ? ['failed', own] : [];
}

function removing(key: string, section: Section): Removal {
  const [targets, dependents] = [section(`targets of ${key}`), section(key)];
  return {
    targets,
    others: [...targets, ...dependents].filter((other) => other !== nameIn(key)),
    needed: new Set(section(`needed by ${key}`)),
    isEssential: [...targets, ...dependents].some((each) => section('protected').includes(each)),
  };
}

function packagesOn(kind: string, lines: readonly string[]): string[] {
  return lines.map(wordsOf).flatMap(([first, name = '']) => (first === kind ? name : []));
}

function errorIn([status, ...lines]: readonly string[]): string | undefined {
  const words = lines.map((line) => line.replace(/^Error:|^\s*-/, '').trim()).filter(Boolean);
  return status === 'failed' ? `dnf says: ${words.join('; ')}` : undefined;
}
