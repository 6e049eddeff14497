import { createRequire } from 'node:module';
import { entry } from '../../../core/collections.ts';
import { fail } from '../errors.ts';
import { allowItems, allowText, LIMITS, limitError, shown, spend, timeLimitError } from '../meter.ts';
import { described, joinEach } from '../python/print.ts';
import { CONTROLS } from '../python/text.ts';
import { type Translation, translate } from './translate.ts';

/** Python's groups, from 0; null where one took no part. */
type Groups = readonly (string | null)[];

const LONGEST_PATTERN = 100_000;
const MOST_CACHED = 1000;
/** A search that cannot take more steps than this runs without a watchdog, which costs a thread. */
const HARMLESS_STEPS = 1e7;
const REPLACEMENT = /\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-7]{3})|(\d\d?)|(.|$))/gs;

const patterns = new Map<string, Pattern>();
let watchdog: (<T>(work: () => T) => T) | undefined;

/** Only `vm` can stop a regular expression once it runs. */
function watched<T>(work: () => T): T {
  if (!watchdog) {
    const vm: typeof import('node:vm') = createRequire(import.meta.url)('node:vm');
    const [script, context] = [new vm.Script('work()'), vm.createContext()];
    watchdog = (next) =>
      script.runInContext(Object.assign(context, { work: next }), { timeout: LIMITS.seconds * 1000 });
  }
  try {
    return watchdog(work);
  } catch (error) {
    const timedOut =
      typeof error === 'object' && error && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw timedOut ? timeLimitError('A regular expression') : error;
  }
}

/** A Python regular expression. */
export class Pattern {
  private readonly expressions = new Map<string, RegExp>();

  private constructor(
    private readonly text: string,
    private readonly translation: Translation,
  ) {}

  static compile(text: string, flags = ''): Pattern {
    if (text.length > LONGEST_PATTERN)
      throw limitError(`A regular expression is longer than ${LONGEST_PATTERN} characters.`);
    if (patterns.size > MOST_CACHED) patterns.clear();
    return entry(patterns, `${flags}/${text}`, () => {
      spend(1000 + text.length * 100);
      return new Pattern(text, translate(text, flags));
    });
  }

  get groupCount(): number {
    return this.translation.groups.length - 1;
  }

  groupNumber(name: string): number {
    const number = /^\d+$/.test(name) ? Number(name) : this.translation.names.get(name);
    return number !== undefined && number <= this.groupCount ? number : fail(`There is no group ${described(name)}.`);
  }

  find(text: string, how: 'search' | 'match' | 'fullmatch'): Groups | undefined {
    const [before, after] = [how === 'search' ? '' : '^', how === 'fullmatch' ? '$' : ''];
    const found = this.guarded(text, () => this.run(before, after, 'g', text, 0));
    return found ? this.groupsOf(found) : undefined;
  }

  findAll(text: string): Groups[] {
    return this.matches(text, Number.POSITIVE_INFINITY).map((found) => this.groupsOf(found));
  }

  /** Python's `subn`. */
  replace(text: string, replacement: string, most: number): { text: string; count: number } {
    const parts = this.parseReplacement(replacement);
    const matches = this.matches(text, most === 0 ? Number.POSITIVE_INFINITY : most);
    let end = 0;
    const replaceOne = (found: RegExpExecArray): string => {
      const groups = this.groupsOf(found);
      const before = text.slice(end, found.index);
      end = found.index + found[0].length;
      return before + joinEach(parts, (part) => (typeof part === 'string' ? part : (groups[part] ?? '')), '');
    };
    const result = joinEach(matches, replaceOne, '') + text.slice(end);
    allowText(result.length);
    return { text: result, count: matches.length };
  }

  private parseReplacement(replacement: string): (string | number)[] {
    const parts: (string | number)[] = [];
    let end = 0;
    for (const { 0: whole, 1: name, 2: octal, 3: number, 4: other = '', index } of replacement.matchAll(REPLACEMENT)) {
      parts.push(replacement.slice(end, index));
      end = index + whole.length;
      const group = name ?? number;
      if (group !== undefined) parts.push(this.groupNumber(group));
      else if (octal) parts.push(String.fromCharCode(Number.parseInt(octal, 8)));
      else
        parts.push(
          CONTROLS.get(other) ?? (/^[a-z]?$/i.test(other) ? fail(`The escape "${shown(whole)}" is not valid.`) : whole),
        );
    }
    return [...parts, replacement.slice(end)];
  }

  private matches(text: string, most: number): RegExpExecArray[] {
    const matches = this.guarded(text, () => {
      const all: RegExpExecArray[] = [];
      let found = this.run('', '', 'g', text, 0);
      while (found && all.length < Math.min(most, LIMITS.items + 1)) {
        spend(4);
        all.push(found);
        found =
          found[0] === ''
            ? this.afterEmpty(text, found.index)
            : this.run('', '', 'g', text, found.index + found[0].length);
      }
      return all;
    });
    allowItems(matches.length);
    return matches;
  }

  /** After an empty match Python tries for a longer one at the same place, where JavaScript moves on. */
  private afterEmpty(text: string, index: number): RegExpExecArray | null {
    if (index >= text.length) return null;
    const longer = index < 256 && this.run('', `(?<!^[\\s\\S]{${[...text.slice(0, index)].length}})`, 'y', text, index);
    return longer || this.run('', '', 'g', text, index + ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1));
  }

  private guarded<T>(text: string, work: () => T): T {
    const steps = (text.length + 2) ** this.translation.degree * this.text.length;
    spend(Math.min(steps, HARMLESS_STEPS) / 1000);
    return steps > HARMLESS_STEPS ? watched(work) : work();
  }

  private run(before: string, after: string, mode: 'g' | 'y', text: string, start: number): RegExpExecArray | null {
    const { source, ignoreCase } = this.translation;
    try {
      const compile = (): RegExp => new RegExp(`${before}(?:${source})${after}`, `${mode}${ignoreCase ? 'i' : ''}u`);
      const expression = entry(this.expressions, before + mode + after, compile);
      expression.lastIndex = start;
      return expression.exec(text);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return fail(
        `The regular expression "${shown(this.text)}" is not valid: ${error.message.split(': ').at(-1)?.toLowerCase()}.`,
      );
    }
  }

  private groupsOf(found: RegExpExecArray): Groups {
    return this.translation.groups.map((number) => found[number] ?? null);
  }
}
