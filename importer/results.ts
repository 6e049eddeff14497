import { quote } from '../core/script.ts';
import type { Value } from '../project/values.ts';
import { type Call, Unconvertible } from './call.ts';
import { braced, loneExpression, type Usage } from './jinja.ts';
import { type Goal, mentionOf, type Outcome, type Remark, type Script, type Test, UNGUARDED } from './model.ts';
import { isRefusal } from './order.ts';
import type { Play } from './play.ts';
import { SUPPLIED } from './supplied.ts';

const CHANGED =
  /^(\w+)(?:\.changed|\[['"]changed['"]\]|\s+is\s+changed?|\s*\|\s*changed)(?:\s*\|\s*bool|\s*==\s*true)?$/i;
const WENT_WELL = /^(\w+)(?:\s+is\s+(?:succe\w+|defined|not\s+(?:failed|skipped))|\s*\|\s*succe\w+)$/;
const MISSING = /^(?:not\s+\(?(\w+)\.stat\.exists\)?(?:\s*\|\s*bool)?|(\w+)\.stat\.exists\s*(?:==|is)\s*false)$/i;
const PRESENT = /^(\w+)\.stat\.exists(?:\s*\|\s*bool|\s*(?:==|is)\s*true)?$/i;
/** No package of a distribution puts anything there. */
const UNPACKAGED = /^(\/(usr\/local|opt|srv|home|root|tmp)\/|~)/;
const PACKAGES =
  /(['"][\w.+-]+['"]|[\w.]+)\s+(not\s+)?in\s+ansible_facts(?:\.packages|\[['"]packages['"]\])(?![.[\w])/g;
/** Facts and magic variables that Ordain does not have. */
const LACKING_NAMES = `packages services local devices device_links lvm cmdline proc_cmdline apparmor loop processor
  processor_threads_per_core system_vendor form_factor run_tags skip_tags uptime_seconds loadavg is_chroot systemd user_gecos
  hostnqn iscsi_iqn fibre_channel_wwn locally_reachable_ips selinux_python_present distribution_minor_version`;
const LACKING_FAMILIES = `python product bios board chassis getent ssh_host_key play virtualization_tech userspace real
  effective distribution_file system_capabilities`;
const LACKING = new RegExp(
  `^(ansible_(${LACKING_NAMES}|(${LACKING_FAMILIES})(_\\w+)?)|play_hosts)$`.replace(/\s+/g, '|'),
);
const VERSION =
  /ansible_facts(?:\.packages|\[['"]packages['"]\])\[([^[\]]+)\](?:\[0\]|\.0)(?:\.version|\[['"]version['"]\])/g;
const OUTCOME = /\b(\w+)\s+is\s+(not\s+)?(failed|failure|succe\w+|skipped)\b/g;
const SKIPPED: Value = new Map([
  ['changed', false],
  ['skipped', true],
]);
const SETTINGS = ['ansible_python_interpreter'];

/** For each test on a probe's result that makes a command run, the shell that succeeds when it need not. */
const CHECKS: readonly (readonly [RegExp, (probe: string, text: string) => string])[] = [
  [/^@(?:\.rc\s*(?:!=\s*0|>\s*0|==\s*[1-9]\d*)|\.failed|\s*\|\s*failed)$/, (probe) => probe],
  [/^@\.rc\s*==\s*0$/, (probe) => `! (${probe}\n)`],
  [
    /^@\.stdout(?:_lines)?(?:\s+is\s+truthy|\s*!=\s*(?:''|"")|\s*\|\s*length(?:\s*>\s*0)?)?$/,
    (probe) => `[ -z "$(${probe}\n)" ]`,
  ],
  [
    /^(?:not\s+@\.stdout|@\.stdout(?:_lines)?(?:\s*==\s*(?:''|"")|\s*\|\s*length\s*==\s*0))$/,
    (probe) => `[ -n "$(${probe}\n)" ]`,
  ],
  [
    /^(?:'([^'\\]+)'|"([^"\\]+)")\s+not\s+in\s+@\.stdout$/,
    (probe, text) => `(${probe}\n) | grep -qF -- ${quote(text)}`,
  ],
  [
    /^@\.stdout\.find\((?:'([^'\\]+)'|"([^"\\]+)")\)\s*==\s*-1$/,
    (probe, text) => `(${probe}\n) | grep -qF -- ${quote(text)}`,
  ],
  [/^(?:'([^'\\]+)'|"([^"\\]+)")\s+in\s+@\.stdout$/, (probe, text) => `! (${probe}\n) | grep -qF -- ${quote(text)}`],
];

function bare(text: string): string {
  return text
    .trim()
    .replace(/^\(([^()]*)\)$/, '$1')
    .trim();
}

/** What Ansible asks of gathered facts and of a probe's outcome, Ordain asks of the host's state. */
function restated(text: string, { results }: Play): string {
  return text
    .replace(PACKAGES, (_, name, not) => `query('.package[$name] ${not ? '==' : '!='} null', name=${name})`)
    .replace(VERSION, (_, name) => `query('.package[$name].version', name=${name})`)
    .replace(OUTCOME, (whole, name: string, not: string | undefined, test: string) => {
      const kind = results.get(name)?.kind;
      if (test === 'skipped')
        return kind === 'output' || kind === 'stat' ? `${name}.skipped is ${not ? 'undefined' : 'defined'}` : whole;
      return kind === 'output' ? `${name}.rc ${test.startsWith('fail') === !not ? '!=' : '=='} 0` : whole;
    });
}

/** Rewrites the conditions on earlier tasks' results that have a meaning in terms of state. */
export function settleResults(call: Call): void {
  const { results } = call.frame.play;
  const goalsOf = (text: string, pattern: RegExp): Call['triggers'] => {
    const result = results.get(pattern.exec(bare(text))?.[1] ?? '');
    return result?.kind === 'change' ? result.goals : undefined;
  };
  // A step that fails ends the run, so whatever comes after it may take its success for granted.
  const when = call.guards.when
    .filter(
      ({ text }) =>
        !goalsOf(text, WENT_WELL)?.every(({ guards }) => guards.when.every((test) => call.guards.when.includes(test))),
    )
    .map((test) => {
      const text = restated(test.text, call.frame.play);
      return text === test.text ? test : { ...test, text };
    });
  call.guards = { ...call.guards, when };
  const triggers = call.takeTest((text) => {
    const parts = bare(text)
      .split(/\s+or\s+/)
      .map((part) => goalsOf(part, CHANGED));
    return parts.includes(undefined) ? undefined : parts.flatMap((goals) => goals ?? []);
  });
  call.triggers = triggers ?? call.triggers;
}

/** Drops the condition that a path exists, or that it does not. */
export function takeExistence(call: Call, path: Value, exists: boolean): void {
  call.takeTest((text) => {
    const [, first, second] = (exists ? PRESENT : MISSING).exec(bare(text)) ?? [];
    const result = call.frame.play.results.get(first ?? second ?? '');
    return (result?.kind === 'stat' && result.path === path) || undefined;
  });
}

/** A task between a look at the host and a condition on it, which may bring about what was found missing. */
export function overtakerOf(call: Call, test: Test): Outcome | undefined {
  const { results, goals } = call.frame.play;
  const [, first, second] = MISSING.exec(bare(test.text)) ?? [];
  const result = results.get(first ?? second ?? checkIn(call, test.text)?.name ?? '');
  if (result?.kind !== 'stat' && result?.kind !== 'output') return undefined;
  const paths = result.kind === 'stat' ? (call.knownValues(loneExpression(result.path) ?? '') ?? [result.path]) : [];
  const mayBePackaged = paths.length === 0 || !paths.every((path) => UNPACKAGED.test(String(path)));
  const brings = ({ system, key, fields, guards }: Goal): boolean =>
    fields.exists !== false &&
    (system === 'package'
      ? mayBePackaged && !guards.when.some(({ text }) => text === test.text)
      : result.kind === 'stat' && key === result.path);
  return goals.find((goal) => goal.position > result.position && brings(goal))?.outcome;
}

/** An earlier task that writes a path which a script names. */
export function changerOf(call: Call, { text, env }: Script): Outcome | undefined {
  const spelt = (script: string, values: ReadonlyMap<unknown, Value>): string[] =>
    script
      .replace(/\$\{(\w+)\}/g, (whole, name: string) => String(values.get(name) ?? whole))
      .replace(/\{\{\s*(.*?)\s*\}\}/g, (_, inner: string) => `{${inner.replace(/\W/g, '')}}`)
      .split(/[\s"'=;|&<>()]+/);
  const words = new Set(spelt(text, env).filter((word) => /^(\/(?!dev\/)|\{)/.test(word)));
  const writes = ({ system, key, fields }: Goal): boolean => {
    const whole = system === 'file' && fields.type !== 'directory' ? key : undefined;
    const [path = ''] = spelt(String(fields.creates ?? fields.path ?? whole ?? ''), new Map());
    return words.has(path) && system !== 'archive';
  };
  return call.frame.play.goals.findLast((goal) => !isRefusal(goal) && writes(goal))?.outcome;
}

/** The path whose absence, as `stat` saw it, is the task's condition. */
export function takeMissingPath(call: Call): Value | undefined {
  return call.takeTest((text) => {
    const [, first, second] = MISSING.exec(bare(text)) ?? [];
    const result = call.frame.play.results.get(first ?? second ?? '');
    return result?.kind === 'stat' ? result.path : undefined;
  });
}

/** A check that succeeds where the task's condition on an earlier probe does not hold. */
export function takeCheck(call: Call): Script | undefined {
  return call.takeTest((text) => checkIn(call, text)?.check);
}

function checkIn(call: Call, text: string): { name: string; check: Script } | undefined {
  for (const [name, result] of call.frame.play.results) {
    if (result.kind !== 'output' || !result.script) continue;
    const general = bare(text).replace(new RegExp(`(?<![\\w'"])${name}(?![\\w'"])`, 'g'), '@');
    for (const [pattern, check] of CHECKS) {
      const match = pattern.exec(general);
      if (!match) continue;
      const script = check(result.script.text, match[1] ?? match[2] ?? '');
      const short = /[#\n]/.test(result.script.text) ? script : script.replace('\n)', ')');
      return { name, check: { ...result.script, text: short } };
    }
  }
  return undefined;
}

/** Gives `register` a variable that asks the host. In a loop that has `results`, one for each turn. */
export function assignReading(call: Call, register: string, expression: string): void {
  const assign = (value: Value): void => {
    const set = new Map([[register, value]]);
    call.assign({ set, defines: new Map([[register, [value]]]), reach: 'readers' });
  };
  const { guards } = call;
  const [name] = guards.loops.at(-1) ?? [];
  if (name === undefined) {
    // A task that is skipped still registers, unless the include that holds it is.
    const reached = guards.when.slice(0, guards.when.findLastIndex(({ at }) => at !== undefined) + 1);
    call.guards = { ...guards, when: reached };
    if (reached.length < guards.when.length) assign(SKIPPED);
    call.guards = guards;
    assign(braced(expression));
    return;
  }
  if (call.frame.guards.loops.length > 0) {
    throw new Unconvertible('It asks the host in each turn of an include.', 'Use query() where each answer is needed.');
  }
  call.guards = UNGUARDED;
  assign(new Map([['results', []]]));
  call.guards = guards;
  assign(new Map([['results', braced(`${register}.results + [${expression} | combine(dict(${name}=${name}))]`)]]));
}

/** What it reads that no role of Ordain can. */
export function unreadableIn({ names }: Usage, play: Play): Remark[] {
  return [...names].flatMap((name): Remark[] => {
    const result = play.results.get(name);
    if (result?.kind === 'output' && result.after) {
      const reason = `It reads "${name}" as it is after ${mentionOf(result.after)}, and an output is read before that.`;
      return [{ reason, advice: 'Do both in one command, or use the value that the earlier task writes.' }];
    }
    if (result?.kind === 'change' || result?.kind === 'unknown') {
      const advice = 'Declare the state that you want, or read the host with query().';
      return [{ reason: `It reads "${name}", the result of an earlier task.`, advice }];
    }
    if (!LACKING.test(name) || SETTINGS.includes(name) || SUPPLIED.has(name) || play.valuesOf(name).length > 0)
      return [];
    return [
      {
        reason: `It reads "${name}", which Ordain lacks.`,
        advice: 'Use an inventory variable, or read the host with query().',
      },
    ];
  });
}
