import { filterEntries } from '../../core/collections.ts';
import type { Declared } from '../../core/definition.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Read } from '../../core/query.ts';
import type { Fields } from '../../core/state.ts';
import { checked } from '../checked.ts';
import { distinctNeeds, Findings, withoutSecrets } from '../findings.ts';
import type { Scope } from '../scope/index.ts';
import { isDict, isValueList, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { filledBy } from './fields.ts';
import { type Dormant, type Draft, patternsOf } from './links.ts';
import type { ActiveRole, Context, GoalSpec, StateSpec } from './model.ts';
import { PRIORITY_SCHEMA, parseOnRevoke, parseState } from './parse-goal.ts';
import { isLiteral, Rendering, sealed } from './rendering.ts';
import { isState, normalized, renderState, resolveTemplate, type State, splitInputs, withParams } from './state.ts';

const KEY_SCHEMA = { type: ['string', 'integer'], minLength: 1 };
const FALSE_WORDS = /^(false|no|off|0)$/i;

/** What one entry of `state` comes to on one host. */
export class Expansion {
  readonly findings = new Findings();
  readonly drafts: Draft[] = [];
  readonly dormant: Dormant[] = [];
  /** What each `when` read of the host. */
  readonly tests: { readonly reads: readonly Read[]; readonly written: Written }[] = [];

  constructor(
    private readonly spec: GoalSpec,
    private readonly active: ActiveRole,
    private readonly context: Context,
  ) {
    const rendering = new Rendering(active.scope, context, active.reads);
    if (spec.forEach) this.expandEach(spec.forEach, rendering);
    else this.expand(rendering);
  }

  private expandEach(forEach: Written, rendering: Rendering): void {
    const items = rendering.attempt(() => itemsOf(forEach, rendering));
    for (const item of items ?? []) {
      const scope = rendering.scope.withItem(sealed(item, this.context.secrets));
      const forItem = new Rendering(scope, this.context, [...this.active.reads, ...rendering.reads]);
      this.expand(forItem);
    }
    if (items?.length) return;
    this.sleep(undefined);
    // As in Ansible, `when: users is defined` guards `for_each: users`.
    if (items || new Findings().attempt(() => this.isOn(this.fresh(rendering.scope))) === false) return;
    this.findings.include(rendering.findings);
    if (rendering.doubts.length > 0) this.drafts.push(this.draftOf(this.bare(undefined), undefined, rendering));
  }

  private expand(rendering: Rendering): void {
    const on = this.spec.when.length === 0 || rendering.attempt(() => this.isOn(rendering));
    if (on) this.build(rendering);
    else {
      const key = new Findings().attempt(() => this.keyIn(this.fresh(rendering.scope)));
      if (rendering.doubts.length > 0) this.drafts.push(this.draftOf(this.bare(key), key, rendering));
      else this.sleep(key);
    }
    this.findings.include(rendering.findings);
  }

  private isOn(rendering: Rendering): boolean {
    return this.spec.when.every((written) => {
      const since = rendering.reads.length;
      try {
        return isTrue(rendering.evaluate(written));
      } finally {
        if (rendering.reads.length > since) this.tests.push({ reads: rendering.reads.slice(since), written });
      }
    });
  }

  private build(rendering: Rendering): void {
    const { system, broken, requires, priority } = this.spec;
    const { systems } = this.context;
    const since = rendering.reads.length;
    const key = rendering.attempt(() => this.keyIn(rendering));
    const given = this.stateIn(rendering);
    if (given === 'omitted') return void this.sleep(key);
    const state = given && { ...given, fields: withParams(system, given.fields, this.active.params) };
    const whole = !broken && rendering.findings.count === 0 && rendering.doubts.length === 0;
    const declared =
      key === undefined || !state
        ? undefined
        : whole
          ? rendering.attempt(() => normalized(system, key, state), since)
          : new Findings().attempt(() => normalized(system, key, state));
    if (state?.fields !== given?.fields && declared?.fields.env) rendering.addReads(this.active.reads);
    const rest = {
      requires:
        requires &&
        rendering.attempt(() => mapRendered(requires, rendering, (final) => patternsOf(final, 'requires', systems))),
      priority:
        priority &&
        rendering.attempt(() =>
          mapRendered(priority, rendering, (final) => checked(final, PRIORITY_SCHEMA, 'priority')),
        ),
      onRevoke: this.onRevokeIn(
        rendering,
        whole && state && declared && key !== undefined ? { key, state, declared } : undefined,
      ),
    };
    if (broken || rendering.findings.count > 0) return void this.sleep(key, declared);
    const { goal } = this.draftOf(declared ?? this.bare(key, state), key, rendering, state);
    this.drafts.push({
      goal:
        rest.priority || rest.onRevoke
          ? { ...goal, priority: Number(rest.priority ?? 0), ...(rest.onRevoke && { onRevoke: rest.onRevoke }) }
          : goal,
      requires: rest.requires ?? [],
    });
  }

  private keyIn(rendering: Rendering): string {
    const { key } = this.spec;
    return String(checked(rendering.render(key) ?? key.holding(null), KEY_SCHEMA, 'key'));
  }

  private stateIn(rendering: Rendering): State | 'omitted' | undefined {
    const { system, state } = this.spec;
    const { directory } = this.active.role;
    const spec = state.template
      ? rendering.attempt(
          () =>
            resolveTemplate(state.written, directory, rendering, (final, reader) =>
              parseState(system, final, reader),
            ) ?? 'omitted',
        )
      : state;
    return typeof spec === 'object' ? renderState(spec, directory, rendering) : spec;
  }

  /** It is normalised beside the goal's inputs, which tell the system what resource is meant. */
  private onRevokeIn(
    rendering: Rendering,
    goal: { key: string; state: State; declared: Declared } | undefined,
  ): Goal['onRevoke'] {
    const { system, onRevoke } = this.spec;
    if (onRevoke === undefined || onRevoke === 'keep') return onRevoke;
    const { directory } = this.active.role;
    const since = rendering.reads.length;
    const spec: StateSpec | 'keep' | undefined = onRevoke.template
      ? rendering.attempt(() =>
          resolveTemplate(onRevoke.written, directory, rendering, (final, reader) =>
            parseOnRevoke(system, final, reader),
          ),
        )
      : onRevoke;
    if (typeof spec !== 'object') return spec;
    const state = renderState(spec, directory, rendering);
    if (!goal || rendering.findings.count > 0 || rendering.doubts.length > 0) return undefined;
    return rendering.attempt(() => {
      const fields = { ...splitInputs(system, goal.state.fields).inputs, ...state.fields };
      const declared = normalized(system, goal.key, { ...state, fields });
      if (declared.key === goal.declared.key)
        return filterEntries(declared.fields, (name) => isState(system.fields.get(name)));
      throw state.written.error('invalid_goal', 'on_revoke describes another resource than its goal does.');
    }, since);
  }

  private draftOf(declared: Declared, label: string | undefined, rendering: Rendering, state?: State): Draft {
    const { system, key } = this.spec;
    const { secrets } = this.context;
    const renamed = label !== undefined && label !== declared.key;
    if (renamed && (rendering.secret || secrets.has([label, state?.fields ?? null])))
      this.hideDerivedKey(declared.key, label, state);
    const shown = (source: Source): Source => withoutSecrets(source, secrets);
    const fieldSources: Record<string, Source> = {};
    for (const [name, { written }] of state?.places ?? []) fieldSources[name] = shown(written.source('key'));
    const goal: Goal = {
      system: system.name,
      key: declared.key,
      ...(renamed && { label }),
      ...splitInputs(system, declared.fields),
      requires: [],
      priority: 0,
      role: this.active.instance.id,
      source: shown(key.source('key')),
      fieldSources,
      ...(rendering.reads.length > 0 && { reads: distinctNeeds(rendering.reads) }),
      ...(rendering.doubts.length > 0 && { unrendered: rendering.doubts }),
    };
    return { goal, requires: [] };
  }

  /** A system may build the key from any field, so the key is secret unless it also comes out without them. */
  private hideDerivedKey(key: string, label: string, state: State | undefined): void {
    const { secrets } = this.context;
    const fields: Fields = filterEntries(state?.fields ?? {}, (_, value) => !secrets.has(value));
    const open = state && new Findings().attempt(() => normalized(this.spec.system, label, { ...state, fields }));
    if (secrets.has(label) || open?.key !== key) secrets.add(key);
  }

  /** A goal that could not be rendered in full, under its key as written if need be. */
  private bare(key: string | undefined, state?: State): Declared {
    return { key: key ?? String(this.spec.key.value), fields: state?.fields ?? { exists: true } };
  }

  private sleep(key: string | undefined, declared = key === undefined ? undefined : this.withLiterals(key)): void {
    const { system, state } = this.spec;
    const template = String(this.spec.key.value);
    const label = key ?? template.replace(/\{[{%#].*[}%#]\}/s, '*');
    const fields = ['exists', ...(state.template ? [] : state.fields.map(({ field }) => filledBy(field)))];
    this.dormant.push({ system: system.name, key: declared?.key ?? label, label, known: key !== undefined, fields });
  }

  /** Normalises what needs no rendering. If that is the whole goal, a refusal stands whether it is on or off. */
  private withLiterals(key: string): Declared | undefined {
    const { system, state, broken } = this.spec;
    if (state.template) return undefined;
    const fields = state.fields.filter(({ fixed }) => fixed !== undefined);
    const whole = !broken && fields.length === state.fields.length && isLiteral(this.spec.key.value);
    const literals = renderState({ ...state, fields }, this.active.role.directory, this.fresh(this.active.scope));
    return (whole ? this.findings : new Findings()).attempt(() => normalized(system, key, literals));
  }

  private fresh(scope: Scope): Rendering {
    return new Rendering(scope, this.context);
  }
}

function mapRendered<T>(written: Written, rendering: Rendering, read: (final: Written) => T): T | undefined {
  const final = rendering.render(written);
  return final && read(final);
}

function itemsOf(forEach: Written, rendering: Rendering): readonly Value[] {
  const value = rendering.evaluate(forEach)?.value;
  if (value === undefined) return [];
  if (isValueList(value)) return value;
  const hint = isDict(value) ? 'For a map, add "| dict2items", and use item.key and item.value.' : undefined;
  throw forEach.error('invalid_value', '"for_each" must give a list.', hint);
}

/** Python's truth, except that text which spells a no is refused: it would count as yes. */
function isTrue(written: Written | undefined): boolean {
  const json = toJson(written?.value ?? null);
  if (written && typeof json === 'string' && FALSE_WORDS.test(json.trim())) {
    const hint = 'Add "| bool". Variables of INI files and of -e NAME=VALUE hold text.';
    throw written.error('invalid_value', `"when" gives the text "${json}", not true or false.`, hint);
  }
  return typeof json === 'object' && json !== null ? Object.keys(json).length > 0 : Boolean(json);
}
