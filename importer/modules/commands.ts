import { quote } from '../../core/script.ts';
import { isDict, isValueList, type Scalar, type Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { failWhere, isJudgedAtPlanning } from '../failures.ts';
import { braced, isTemplated, literalFlag, literalText, loneExpression } from '../jinja.ts';
import { isRetriedToSuccess, mayFail } from '../keywords.ts';
import type { Fields, Guards, Script } from '../model.ts';
import { isRefusal } from '../order.ts';
import { yamlText } from '../output/yaml.ts';
import { assignReading, changerOf, takeCheck, takeMissingPath } from '../results.ts';
import { scriptOf, scriptValue } from '../script.ts';
import { mapIn } from '../source/files.ts';
import { FREE_FORM } from '../source/task.ts';
import { LOGIN_FOLDER } from '../supplied.ts';
import { labelOf } from './edits.ts';

const AT_LOGIN = braced(LOGIN_FOLDER);

function command(call: Call): void {
  call.ignore('warn');
  call.only('strip_empty_ends', true);
  const script = bodyOf(call);
  const place = { user: call.user(), cwd: call.text('chdir'), timeout: call.keyword('timeout') };
  const changes = call.keyword('changed_when');
  const isReadOnly =
    changes === undefined
      ? literalFlag(call.keyword('check_mode')) === false && call.keyword('notify') === undefined
      : literalFlag(changes) === false;
  const register = call.task.written.get('register')?.value;
  const hasGuard = ['creates', 'removes'].some((name) => call.task.args.has(name)) || call.triggers !== undefined;
  if ((call.keyword('until') ?? call.keyword('retries')) !== undefined && !hasGuard) {
    throw new Unconvertible('It is tried until something holds.', 'Add it to the role\'s "checks", with "within".');
  }
  if (isReadOnly && !hasGuard && typeof register === 'string') probe(call, register, script, place);
  else declare(call, script, place);
}

function bodyOf(call: Call): Script {
  const argv = call.get('argv');
  const isShell = call.task.module !== 'command';
  const asWords = (words: readonly Value[]): string =>
    words
      .map((word) =>
        isTemplated(word)
          ? `"${word.replace(/\{\{.*?\}\}|["$`\\]/g, (piece) => (piece.length > 1 ? piece : `\\${piece}`))}"`
          : quote(literalText(word) ?? ''),
      )
      .join(' ');
  const line = isValueList(argv)
    ? asWords(argv)
    : argv === undefined
      ? call.get(`${FREE_FORM}|cmd`)
      : braced(`${call.expression('argv')} | map('quote') | join(' ')`);
  const script = line === undefined ? undefined : scriptOf(line, isShell || argv !== undefined);
  if (!script)
    throw new Unconvertible(
      'Jinja shapes its script, and scripts are never rendered.',
      'Write a command whose values come through "env".',
    );
  if (call.frame.environment.has(''))
    throw new Unconvertible('Its "environment" comes from a variable.', 'Write a command with "env".');
  const env = new Map(
    [...call.frame.environment].map(([name, value]): [string, Value] => [name, literalText(value) ?? value]),
  );
  for (const [name, value] of script.env) {
    const expression = loneExpression(value) ?? '';
    // Python prints True, and JSON true.
    const isData = call
      .knownValues(expression)
      ?.some((each) => typeof each === 'boolean' || isValueList(each) || isDict(each));
    env.set(String(name), isData ? braced(`${expression} | string`) : value);
  }
  const shaping = script.bare.find((expression) => holdsSyntax(call, expression, isShell));
  if (shaping) {
    throw new Unconvertible(
      `"${shaping}" holds quotes or other syntax of the shell, which a value cannot bring into a script.`,
      'Write a command with that text in its script.',
    );
  }
  const shell = isShell && call.get('executable') !== undefined ? call.required('executable') : '/bin/sh';
  if (isTemplated(shell)) env.set('executable', shell);
  if (shell !== '/bin/sh')
    return { text: `${isTemplated(shell) ? '"$executable"' : quote(shell)} -c ${quote(script.text)}`, env };
  // Ordain's scripts stop at the first failure and at an unset variable, and Ansible's do not.
  const isLenient = /[;\n]|\$(?!\{[a-z]\w*\})/.test(isShell ? script.text : script.text.replace(/\\./g, ''));
  // Without a shell, a star in a value is only a star.
  const options = [isLenient && '+eu', !isShell && script.bare.length > 0 && '-f'].filter(Boolean).join(' ');
  return {
    text: options ? `set ${options}${script.text.includes('\n') ? '\n' : '; '}${script.text}` : script.text,
    env,
  };
}

/** Whether a value that the source gives would be more than words to the shell. */
function holdsSyntax(call: Call, expression: string, isShell: boolean, seen: readonly string[] = []): boolean {
  const [name = '', ...keys] = expression.split('.');
  if (seen.includes(name)) return false;
  return (call.knownValues(name) ?? []).some((whole) => {
    const value = keys.reduce<Value | undefined>((part, key) => mapIn(part).get(key), whole);
    if (typeof value !== 'string') return false;
    const inner = Array.from(value.matchAll(/\{\{.*?\}\}/gs), ([piece]) => loneExpression(piece) ?? '');
    return (
      (isShell ? /^~|["'\\$`;|&<>]/ : /^~|["'\\$]/).test(value.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, '_')) ||
      inner.some((each) => holdsSyntax(call, each, isShell, [...seen, name]))
    );
  });
}

/** A command that only looks is run when its result is read. */
function probe(call: Call, register: string, script: Script, place: Fields): void {
  const inputs = located({
    run: scriptValue(script.text),
    env: script.env.size > 0 ? script.env : undefined,
    ...place,
  });
  const given = new Map(
    Object.entries(inputs).flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const])),
  );
  // A check has its command's user and folder.
  const isCheck = place.user === undefined && place.cwd === undefined;
  call.result = { kind: 'output', position: call.position, after: changerOf(call, script), ...(isCheck && { script }) };
  call.bind('script', given);
  // One that cannot be judged at planning fails whatever reads it.
  const isStrict = !mayFail(call) && call.keyword('failed_when') === undefined && !isJudgedAtPlanning(call);
  const filter = isStrict ? ' | if .rc == 0 then . else error("the command failed: " + .stderr) end' : '';
  assignReading(call, register, `query('.output[$key]${filter}', key=script | to_json)`);
  failWhere(call, `${register}.rc != 0`);
  call.note('It is taken at its word that it changes nothing: where its result is read, it runs in "plan" too.');
}

function declare(call: Call, script: Script, place: Fields): void {
  const watch = call.takeTriggers();
  const env = new Map(script.env);
  const guard = guardOf(call, place, env, watch !== undefined);
  if (!guard && !watch) {
    throw new Unconvertible(
      'Nothing says when this command is done.',
      'Write a command with "check", "creates" or "watch", or declare the state that it makes.',
    );
  }
  const isBorrowed = guard !== undefined && !['creates', 'removes'].some((name) => call.task.args.has(name));
  const retried = isRetriedToSuccess(call) ? retrying(call, script.text, env) : script.text;
  const run = scriptValue(mayFail(call) && !guard ? `(\n${retried}\n) || true` : retried);
  const fields = located({ run, ...guard, env: env.size > 0 ? env : undefined, ...place });
  if (isBorrowed && joinsEarlier(call, fields)) return;
  // Each turn of a loop is a command of its own. Its values may be secret, or long.
  const turns = call.guards.loops.map(([name]) => name).join(', ');
  const key = turns ? `${labelOf(call)} ${braced(`([${turns}] | string | hash)[:8]`)}` : labelOf(call);
  call.goal('command', key, fields, watch);
}

function retrying(call: Call, text: string, env: Map<Scalar, Value>): string {
  env.set('task_retries', call.keyword('retries') ?? 3).set('task_delay', call.keyword('delay') ?? 5);
  return `until (\n${text}\n); do [ $((task_retries -= 1)) -ge 0 ] || exit 1; sleep "$task_delay"; done`;
}

/** Without `chdir`, Ansible stays where the login began; another user, who may not, goes to their own home. */
function located(fields: Fields): Fields {
  if (fields.cwd !== undefined) return fields;
  if (fields.user === undefined) return { ...fields, cwd: AT_LOGIN };
  const entering = (script: Value | undefined): Value | undefined =>
    script && scriptValue(`cd "$${LOGIN_FOLDER}" 2>/dev/null || cd 2>/dev/null || true\n${literalText(script)}`);
  const env = mapIn(fields.env).set(LOGIN_FOLDER, AT_LOGIN);
  return { ...fields, run: entering(fields.run), check: entering(fields.check), env };
}

/** Commands under one condition are done only together, so they become one script. */
function joinsEarlier(call: Call, fields: Fields): boolean {
  const doneBy = ({ check, creates }: Fields): string => yamlText([check ?? null, creates ?? null]);
  const testsOf = ({ when }: Guards): string => when.map(({ text }) => text).join('\n');
  const goals = call.frame.play.goals.filter((goal) => !isRefusal(goal));
  const earlier = goals.findLast(
    (goal) => doneBy(goal.fields) === doneBy(fields) && testsOf(goal.guards) === testsOf(call.guards),
  );
  const isLooped = call.guards.loops.length + (earlier?.guards.loops.length ?? 0) > 0;
  if (!earlier && !isLooped) return false;
  if (
    !earlier ||
    isLooped ||
    earlier !== goals.at(-1) ||
    earlier.fields.user !== fields.user ||
    call.guards.locals.size > 0
  ) {
    throw new Unconvertible(
      'It shares its condition with other commands or turns, and its check would hold only after the last.',
      'Join them into one command, or give each a check of its own.',
    );
  }
  const env = new Map([...mapIn(earlier.fields.env), ...mapIn(fields.env)]);
  const step = ({ run, cwd }: Fields): string => {
    const text = literalText(run) ?? '';
    if (text.startsWith('(\n') && (cwd === undefined || cwd === AT_LOGIN)) return text;
    if (cwd === undefined || cwd === AT_LOGIN) return `(\n${text}\n)`;
    env.set(`cwd_${env.size}`, cwd);
    return `(\ncd "$cwd_${env.size - 1}"\n${text}\n)`;
  };
  const run = scriptValue([earlier.fields, fields].map(step).join('\n'));
  Object.assign(earlier.fields, {
    run,
    cwd: fields.user === undefined ? AT_LOGIN : undefined,
    env: env.size > 0 ? env : undefined,
  });
  call.result = { kind: 'change', goals: [earlier] };
  return true;
}

function guardOf(call: Call, place: Fields, env: Map<Scalar, Value>, isWatching: boolean): Fields | undefined {
  const [creates, removes] = [call.text('creates'), call.text('removes')];
  if (isWatching && (creates ?? removes) !== undefined) {
    call.unsettled(
      'It runs after a change only if a path says so, and a command that watches runs after each.',
      'Keep "watch" or the check.',
    );
  }
  const isPlain =
    typeof creates === 'string' &&
    !/[*?[]/.test(creates.replace(/\{\{.*?\}\}/g, '')) &&
    (/^[/{]/.test(creates) || (place.cwd && !creates.startsWith('~')));
  if (isPlain && removes === undefined) return { creates };
  const tests = [['creates', creates, ''] as const, ['removes', removes, '! '] as const].flatMap(
    ([name, path, not]) => {
      if (path === undefined) return [];
      const isAtHome = String(path).startsWith('~/');
      env.set(name, isAtHome ? String(path).slice(2) : path);
      return [`${not}ls -d -- ${isAtHome ? '"$HOME"/' : ''}$${name} >/dev/null 2>&1`];
    },
  );
  if (tests.length > 0) return { check: `IFS=; ${tests.join(' || ')}` };
  if (isWatching) return undefined;
  const missing = takeMissingPath(call);
  if (missing !== undefined) return { creates: missing };
  const check = place.user === undefined && place.cwd === undefined ? takeCheck(call) : undefined;
  for (const [name, value] of check?.env ?? []) env.set(name, value);
  return check && { check: scriptValue(check.text) };
}

export const COMMANDS: Readonly<Record<string, Converter>> = { command, shell: command, raw: command };
