import { defineSystem, type Observed, type Schema, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { sectionsOf } from '../shared/output.ts';
import recordsText from './records.sh';

export type Section = (name: string) => readonly string[];

/** What a manager found out about removing one name. */
export interface Removal {
  /** The installed packages that the name stands for. */
  readonly targets: readonly string[];
  /** All else that would go. */
  readonly others: readonly string[];
  /** What the targets depend on. */
  readonly needed: ReadonlySet<string>;
  readonly isEssential: boolean;
  readonly error?: string;
}

interface Trials {
  readonly manager: string;
  /** It gets the keys. Its sections include `held`, and `deleted by KEY` for a purge. */
  readonly text: string;
  installing(key: string, keys: readonly string[], section: Section): Observed;
  removing(key: string, section: Section): Removal;
}

const answer = (schema: Schema, description: string): Schema => ({
  ...readOnly(schema, description),
  'x-volatile': true,
});

/** Apart from `package`, so that the manager is asked only about the packages that are to change. */
export function trialSystem({ manager, text, installing, removing }: Trials): SystemDefinition {
  return defineSystem({
    system: `${manager}_trial`,
    description: `What ${manager} would do for "install NAME[=VERSION]", "remove NAME" or "purge NAME".`,
    enumerable: false,
    internal: true,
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
      script: () => `${recordsText}\n${text}\nprint_records`,
      parse: (output, { keys }) => {
        const section = sectionsOf(output);
        return keys.map((key) => [
          key,
          key.startsWith('install ') ? installing(key, keys, section) : judge(key, removing(key, section), section),
        ]);
      },
    },
  });
}

function judge(key: string, { targets, others, needed, isEssential, error }: Removal, section: Section): Observed {
  const name = nameIn(key);
  const isOneWithIt = (other: string): boolean => needed.has(other) || targets.includes(other);
  const foreign = targets.find((target) => target !== name && !section('brought by Ordain').includes(target));
  const held = [name, ...others.filter(isOneWithIt)].find(
    (each) => section('held').includes(each) && !section('held by Ordain').includes(each),
  );
  const refusal =
    (foreign && `it is a virtual name, which ${foreign} provides: declare that absent`) ||
    (held && `${held} is held: release it first, with \`held: false\``) ||
    (isEssential && 'it is essential to the system') ||
    error;
  return {
    ...(refusal && { refusal }),
    displaces: others.filter((other) => !isOneWithIt(other)),
    takes_along: others.filter(isOneWithIt),
    deletes: section(`deleted by ${key}`),
  };
}

export function nameIn(key: string): string {
  return key.replace(/^\w+ |=.*/g, '');
}

/** A held package that nobody named must not change along with one that is named. */
export function heldAmong(changing: readonly string[], keys: readonly string[], section: Section): Observed {
  const named = new Set(keys.map(nameIn));
  const held = changing.find((name) => !named.has(name) && section('held').includes(name));
  return held ? { refusal: `it would change ${held}, which is held` } : {};
}
