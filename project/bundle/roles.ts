import { join } from 'node:path';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { Unobserved } from '../../core/state.ts';
import type { Field, System } from '../../core/system.ts';
import { quietly } from '../findings.ts';
import { TemplateError } from '../jinja/errors.ts';
import { roleFileIn } from '../paths.ts';
import { unsetParams } from '../roles/arguments.ts';
import { opened } from '../roles/assignments.ts';
import { writtenRole } from '../roles/blueprints.ts';
import { type Folder, findRoleFile, homesOf } from '../roles/contents.ts';
import { isTrue, loopValueOf } from '../roles/expansion.ts';
import { fileInputOf } from '../roles/fields.ts';
import { findRoleFolder, folderInputOf, readFolder } from '../roles/folders.ts';
import type { Library } from '../roles/library.ts';
import type { Context, GoalSpec, Role, StateSpec, Use } from '../roles/model.ts';
import { fieldNamed } from '../roles/parse-goal.ts';
import { isLiteral, type Rendering } from '../roles/rendering.ts';
import { searchPath } from '../scope/files.ts';
import type { Scope } from '../scope/index.ts';
import type { Loop } from '../scope/role-vars.ts';
import { isDict, isValueList, Secret, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { Lenient, Sparing } from './lenient.ts';
import type { Privacy } from './privacy.ts';
import type { Recorder } from './recorder.ts';
import type { TemplateSurveyor } from './surveyor.ts';
import { REFUSAL, refuse, Undecided } from './undecided.ts';

const PUSH_IT = 'Keep these hosts on "ordain apply", and leave them out with -l.';
/** The rest fail on the host as under push, and only if it takes that branch. */
const FATAL = new Set([REFUSAL, 'vault', 'unreadable', 'limit', 'template_limit', 'unknown_role']);

function isText({ value }: Written): boolean {
  return typeof (value instanceof Secret ? value.reveal() : value) === 'string';
}

/** Goes through every role, goal and file that one host may get, and reads what they may read. */
export class RoleSurvey {
  readonly problems: Problem[] = [];
  readonly roles = new Set<Role>();
  /** The goals that may call for a reboot. */
  readonly reboots: Written[] = [];
  private readonly open = new Set<Role>();

  constructor(
    private readonly scope: Scope,
    private readonly library: Library,
    private readonly context: Context,
    private readonly surveyor: TemplateSurveyor,
    private readonly privacy: Privacy,
    private readonly recorder: Recorder,
  ) {}

  rendering(scope = this.scope): Lenient {
    return new Lenient(scope, this.context, this.surveyor);
  }

  /** Whether it is one template, any part of whose value hangs on the host. */
  isUndecided(written: Written): boolean {
    const value = isText(written) ? this.noting(written, () => opened(written, this.rendering())) : undefined;
    return value?.leaves().some((leaf) => this.surveyor.behind(leaf.value)) ?? false;
  }

  /** `entries` give its arguments, the highest precedence first. Returns those that count, as they were written. */
  use(use: Use, entries: readonly Written[], giver: Rendering): Written[] {
    const counted: Written[] = [];
    const args = new Map<string, Written>();
    const doubts: Undecided[] = [];
    for (const written of entries) {
      const given = this.noting(written, () => opened(written, giver)) ?? written.holding(true);
      const doubt = this.surveyor.behind(given.value);
      if (doubt) doubts.push(doubt);
      if (given.value === false) break;
      const own = isDict(given.value) ? given.entries(use.id).filter(([name]) => !args.has(name)) : [];
      for (const [name, value] of own) args.set(name, value);
      const isPlain = isDict(given.value) && !isText(written);
      counted.push(isPlain ? written.holding(new Map(own.map(([name, { value }]) => [name, value]))) : written);
    }
    if (counted.length === 0) return [];
    const doubt = doubts.length > 0 ? Undecided.of(doubts) : undefined;
    this.privacy.under(Undecided.of(doubts), () => this.noting(use.written, () => this.role(use, args, giver, doubt)));
    return counted;
  }

  /** What `work` gives, unless it fails. A fault that rules out a bundle is noted, at `written` if it has no place. */
  noting<T>(written: Written, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof Unobserved) return undefined;
      const problems =
        error instanceof TemplateError
          ? [written.problem(error.kind, error.message, error.hint)]
          : error instanceof InputError && error.problems;
      if (!problems) throw error;
      for (const problem of problems.filter(({ kind }) => FATAL.has(kind)))
        this.problems.push(problem.sources.length > 0 ? problem : { ...problem, sources: [written.source()] });
      return undefined;
    }
  }

  private role(use: Use, args: ReadonlyMap<string, Written>, giver: Rendering, doubt: Undecided | undefined): void {
    const role = this.library.get(use);
    if (this.open.has(role)) return;
    if (!this.roles.has(role)) this.admit(role);
    const { defaults, vars, directory } = role;
    const params = new Map<string, Value>();
    const own = (): Lenient =>
      this.rendering(this.scope.withRole({ params: new Map(params), defaults, vars, directory }));
    const bind = (name: string, written: Written | undefined, rendering: () => Rendering): void => {
      const value = written && this.noting(written, () => rendering().capture(written));
      if (value !== undefined) params.set(name, value);
    };
    for (const name of role.params.keys()) bind(name, args.get(name), () => giver);
    const unset = unsetParams(role, params);
    for (const [name, param] of unset) bind(name, param.default, own);
    // An entry that hangs on the host may give any argument.
    if (doubt)
      for (const [name] of unset)
        if (!params.has(name)) params.set(name, this.surveyor.placeholder(Undecided.of([doubt])));
    this.open.add(role);
    try {
      this.contents(this.specialised(role, params), own());
      for (const nested of role.includes) this.use(nested, [nested.written], own());
    } finally {
      this.open.delete(role);
    }
  }

  private admit(role: Role): void {
    this.roles.add(role);
    const message = 'A host that pulls cannot change another, so it would change without what this declares there.';
    for (const { pattern } of role.delegations) this.problems.push(pattern.problem(REFUSAL, message, PUSH_IT));
    this.problems.push(...role.problems);
    this.recorder.addRole(roleFileIn(role.directory) ?? role.directory, role.written);
  }

  private specialised(role: Role, params: ReadonlyMap<string, Value>): Role {
    if (!role.withParams) return role;
    try {
      return role.withParams(
        Object.fromEntries(Array.from(params, ([name, value]): [string, Json] => [name, toJson(value)])),
      );
    } catch (error) {
      if (!(error instanceof Undecided)) throw error;
      return refuse(`The goals of "${role.name}" are a function of arguments that hang on ${error.reason}.`);
    }
  }

  private contents(role: Role, rendering: Lenient): void {
    for (const spec of role.goals) {
      for (const state of [spec.state, spec.onRevoke]) if (typeof state === 'object') this.standIns(state, role);
      this.noting(spec.key, () => this.loop(spec, spec.loops, role, rendering.scope.withLocals(spec.locals)));
    }
    for (const [, check] of role.checks) {
      for (const [key, part] of isDict(check.value) ? check.entries('') : []) this.read(part, rendering, key === 'run');
    }
    if (role.login) this.read(role.login, rendering);
  }

  /** A file that is named outright must exist, even for a goal that is switched off. */
  private standIns(state: StateSpec, { directory }: Role): void {
    for (const { field, written } of state.template ? [] : state.fields) {
      const path = isLiteral(written.value) && this.locate(field, String(toJson(written.value)), directory, written);
      if (path) this.recorder.parcel.addStandIn(path);
    }
  }

  /** Gives whether the goal may be switched on, for any element. */
  private loop(spec: GoalSpec, [loop, ...inner]: readonly Loop[], role: Role, scope: Scope): boolean {
    const rendering = this.rendering(scope);
    if (!loop) return this.test(spec.when, rendering, () => this.goal(spec, role, rendering));
    if (this.isOffWhatever(spec, [loop, ...inner], scope)) return false;
    const [name, written] = loop;
    const sparing = new Sparing(scope, this.context, this.surveyor);
    const list = this.noting(written, () => loopValueOf(written, sparing));
    const doubt = this.surveyor.behind(list);
    if (list === undefined) this.test(spec.when, rendering, () => {});
    const items = doubt ? [this.surveyor.placeholder(Undecided.of([doubt]))] : isValueList(list) ? list : [];
    const off = items.filter((item) => !this.loop(spec, inner, role, scope.withItem(item, name)));
    if (spec.when.length > 0 && off.some((item) => sparing.hasSpent(item))) {
      const message = 'This reads the secrets of elements that "when" then switches off for this host.';
      this.problems.push(written.problem(REFUSAL, message, 'Choose the elements here, as with selectattr.'));
    }
    return off.length < items.length;
  }

  /** Whether a `when` says no without a look at the elements, which then need not be read. */
  private isOffWhatever({ when }: GoalSpec, loops: readonly Loop[], scope: Scope): boolean {
    const element = this.surveyor.placeholder(Undecided.of([]));
    const rendering = this.rendering(loops.reduce((inner, [name]) => inner.withItem(element, name), scope));
    for (const test of when) {
      const result = this.noting(test, () => rendering.evaluate(test));
      if (!result || this.surveyor.behind(result.value)) return false;
      if (quietly(() => isTrue(result)) === false) return true;
    }
    return false;
  }

  /** Does `work` unless a test is sure to fail, and gives whether it did. */
  private test([test, ...rest]: readonly Written[], rendering: Lenient, work: () => void): boolean {
    if (!test) {
      work();
      return true;
    }
    const result = this.noting(test, () => rendering.evaluate(test));
    const doubt = this.surveyor.behind(result?.value);
    if (doubt) return this.privacy.under(doubt, () => this.test(rest, rendering, work));
    return quietly(() => isTrue(result)) === true && this.test(rest, rendering, work);
  }

  private goal(spec: GoalSpec, role: Role, rendering: Lenient): void {
    if (spec.refuse) return void this.read(spec.refuse, rendering);
    const { system, key } = spec;
    const name = this.read(key, rendering);
    for (const part of [spec.requires, spec.priority]) if (part) this.read(part, rendering);
    for (const state of [spec.state, spec.onRevoke]) {
      if (typeof state !== 'object') continue;
      for (const [field, written] of this.fieldsOf(state, system, rendering)) {
        const value = this.read(written, rendering, field.script);
        if (value !== undefined && (fileInputOf(field) || folderInputOf(field)))
          this.noting(written, () => this.files(field, written.holding(value), role.directory, rendering.scope));
      }
    }
    this.system(system, name, key);
  }

  private fieldsOf(state: StateSpec, system: System, rendering: Lenient): (readonly [Field, Written])[] {
    if (!state.template) return state.fields.map(({ field, written }) => [field, written]);
    const whole = state.written.holding(this.read(state.written, rendering) ?? null);
    return (isDict(whole.value) ? whole.entries('') : []).flatMap(([name, written]) => {
      const field = fieldNamed(system, name);
      return field ? [[field, written] as const] : [];
    });
  }

  private read(written: Written, rendering: Lenient, isScript = false): Value | undefined {
    if (isScript && typeof written.value === 'string') return undefined;
    return this.noting(written, () => rendering.capture(written));
  }

  private system(system: System, key: Value | undefined, written: Written): void {
    if ([system, ...system.implementations].some(({ definition }) => definition.runs_on === 'controller')) {
      const message = `The system ${system.name} runs on the controller, and a host that pulls has none.`;
      this.problems.push(written.problem(REFUSAL, message, PUSH_IT, 'key'));
    }
    if ([...system.actions.values()].some(({ definition }) => definition.reboots)) this.reboots.push(written);
    for (const implementation of system.implementations.filter(({ definition }) => definition.state)) {
      const role = writtenRole(implementation, this.context);
      if (this.open.has(role)) continue;
      const field = this.surveyor.placeholder(new Undecided([`the fields of ${system.name}`]));
      const given = [...system.fields.keys(), 'settings'].map((name) => [name, field] as const);
      const params = new Map<string, Value | undefined>([['key', key], ['name', key], ...given]);
      this.open.add(role);
      this.contents(
        role,
        this.rendering(this.scope.withRole({ params, defaults: new Map(), directory: role.directory })),
      );
      this.open.delete(role);
    }
  }

  private locate(field: Field, name: string, directory: string, written: Written): string | undefined {
    const [folder, tree] = [fileInputOf(field)?.folder, folderInputOf(field)];
    const homes = homesOf(directory, this.context);
    return quietly(() =>
      folder ? findRoleFile(name, folder, homes, written) : tree && findRoleFolder(name, tree, homes, written),
    );
  }

  private files(field: Field, written: Written, directory: string, scope: Scope): void {
    const tree = folderInputOf(field);
    const folder = tree ?? fileInputOf(field)?.folder ?? 'files';
    const add = (path: string, name: string, as: Folder): string => {
      if (as === 'files') this.recorder.used(path, 'content');
      else this.noting(written, () => scope.renderFile(path, written.source(), name));
      return '';
    };
    const given = this.surveyor.behind(written.value) ?? String(toJson(written.value));
    this.privacy.eachFile([given], searchPath(homesOf(directory, this.context), folder), (name) => {
      const top = this.locate(field, name, directory, written);
      if (top === undefined) return '';
      if (!tree) return add(top, name, folder);
      this.recorder.parcel.addEntry(top, { type: 'directory', mode: 0o700 });
      const entries = readFolder(top, tree, written, (path, inner, as) => add(path, join(name, inner), as));
      for (const [inner, each] of Object.entries(entries)) {
        if (each.type === 'directory')
          this.recorder.parcel.addEntry(join(top, inner), { type: 'directory', mode: each.mode });
        if (each.type === 'link')
          this.recorder.parcel.addEntry(join(top, inner), { type: 'link', mode: each.mode, target: each.target ?? '' });
      }
      return '';
    });
  }
}
