import { filterEntries } from '../../core/collections.ts';
import type { Declared } from '../../core/definition.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { equal } from '../../core/json.ts';
import { ABSENT } from '../../core/state.ts';
import { isFixedFact } from '../../core/system.ts';
import { checked } from '../checked.ts';
import { distinctNeeds, quietly } from '../findings.ts';
import type { Written } from '../written.ts';
import { type Draft, type Pattern, patternsOf } from './links.ts';
import type { ActiveRole, GoalSpec, StateSpec } from './model.ts';
import { PRIORITY_SCHEMA, parseOnRevoke, parseState, type Reader } from './parse-goal.ts';
import type { Rendering } from './rendering.ts';
import { isState, normalized, renderState, resolveTemplate, type State, splitInputs, withParams } from './state.ts';

const KEY_SCHEMA = { type: ['string', 'integer'], minLength: 1 };

/** Renders one goal for one host and one item. Its failures are noted in `rendering`. */
export class GoalBuilder {
  /** As written, once it is rendered. */
  key: string | undefined;
  declared: Declared | undefined;
  requires: readonly Pattern[] = [];
  private state: State | undefined;
  private keyIsSecret = false;

  constructor(
    private readonly spec: GoalSpec,
    private readonly active: ActiveRole,
    private readonly rendering: Rendering,
  ) {}

  /** Undefined if it is faulty, omitted, or waits for the host. */
  build(): Draft | undefined {
    const { spec, rendering } = this;
    const since = rendering.reads.length;
    rendering.attempt(() => this.renderKey());
    const given = this.resolve(spec.state, (written, reader) => parseState(spec.system, written, reader));
    if (!given && this.isWhole()) return undefined;
    if (given) this.declare(renderState(given, this.active.role.directory, rendering), since);
    this.requires = this.part(spec.requires, (final) => patternsOf(final, 'requires', rendering.context.systems)) ?? [];
    const priority = this.part(spec.priority, (final) => checked(final, PRIORITY_SCHEMA, 'priority'));
    const onRevoke = this.renderOnRevoke();
    if (spec.broken || rendering.findings.count > 0) return undefined;
    return { goal: this.goal(Number(priority ?? 0), onRevoke), requires: this.requires };
  }

  renderKey(): void {
    const { spec, rendering } = this;
    const before = rendering.secretCount;
    this.key = String(checked(rendering.render(spec.key) ?? spec.key.holding(null), KEY_SCHEMA, 'key'));
    this.keyIsSecret = rendering.secretCount > before;
  }

  /** With as much as has been rendered; a key that has not stays as it is written. */
  goal(priority = 0, onRevoke?: Goal['onRevoke']): Goal {
    const { spec, state, key: label = String(spec.key.value) } = this;
    const { doubts, context } = this.rendering;
    const reads = this.rendering.reads.filter(({ system, field }) => !isFixedFact(context.systems.get(system), field));
    const { key, fields } = this.declared ?? { key: label, fields: state?.fields ?? { exists: true } };
    const fieldSources: Record<string, Source> = {};
    for (const [name, { written }] of state?.places ?? []) fieldSources[name] = written.source('key');
    return {
      system: spec.system.name,
      key,
      ...(key !== label && { label }),
      ...splitInputs(spec.system, fields),
      requires: [],
      priority,
      role: this.active.instance.id,
      source: spec.key.source('key'),
      fieldSources,
      ...(onRevoke && { onRevoke }),
      ...(reads.length > 0 && { reads: distinctNeeds(reads) }),
      ...(doubts.length > 0 && { unrendered: doubts }),
    };
  }

  private isWhole(): boolean {
    return !this.spec.broken && this.rendering.findings.count === 0 && this.rendering.doubts.length === 0;
  }

  /** The system's refusal of a goal that lacks some of its fields would only mislead. */
  private declare(given: State, since: number): void {
    const { key, spec, active, rendering } = this;
    const state = { ...given, fields: withParams(spec.system, given.fields, active.params) };
    this.state = state;
    if (key === undefined) return;
    const normalize = (): Declared => normalized(spec.system, key, state);
    this.declared = this.isWhole() ? rendering.attempt(normalize, since) : quietly(normalize);
    if (!this.declared) return;
    if (state.fields !== given.fields && this.declared.fields.env) rendering.addReads(active.reads);
    if (this.declared.key !== key && this.derivesFromSecret(this.declared.key, key, state)) {
      rendering.context.secrets.add(this.declared.key);
    }
  }

  /** A system may build the key from any field, so it is secret unless it also comes out without the secret ones. */
  private derivesFromSecret(canonical: string, key: string, state: State): boolean {
    if (this.keyIsSecret || state.secret.size === 0) return this.keyIsSecret;
    const fields = filterEntries(state.fields, (name) => !state.secret.has(name));
    // A goal may need its secret to be present at all, as a setting needs its value.
    return ![fields, { ...fields, exists: false }].some(
      (open) => quietly(() => normalized(this.spec.system, key, { ...state, fields: open }))?.key === canonical,
    );
  }

  private renderOnRevoke(): Goal['onRevoke'] {
    const { key, state, declared, rendering } = this;
    const { system, onRevoke } = this.spec;
    if (typeof onRevoke !== 'object') return onRevoke;
    const since = rendering.reads.length;
    const given = this.resolve(onRevoke, (written, reader) => parseOnRevoke(system, written, reader));
    if (typeof given !== 'object') return given;
    const end = renderState(given, this.active.role.directory, rendering);
    if (key === undefined || !state || !declared || !this.isWhole()) return undefined;
    // Any resource can end absent, even one that its system could not tell without its other fields.
    if (equal(end.fields, ABSENT)) return ABSENT;
    const withInputs = { ...end, fields: { ...splitInputs(system, state.fields).inputs, ...end.fields } };
    return rendering.attempt(() => {
      // Some systems know which resource is meant only from the goal's inputs.
      const alone = quietly(() => normalized(system, key, end));
      const ending = alone?.key === declared.key ? alone : normalized(system, key, withInputs);
      if (ending.key === declared.key) return filterEntries(ending.fields, (name) => isState(system.fields.get(name)));
      throw end.written.error('invalid_goal', 'on_revoke describes another resource than its goal does.');
    }, since);
  }

  private resolve<T extends StateSpec | 'keep'>(
    state: StateSpec,
    parse: (written: Written, reader: Reader) => T,
  ): T | StateSpec | undefined {
    if (!state.template) return state;
    return this.rendering.attempt(() =>
      resolveTemplate(state.written, this.active.role.directory, this.rendering, parse),
    );
  }

  private part<T>(written: Written | undefined, read: (final: Written) => T): T | undefined {
    if (!written) return undefined;
    return this.rendering.attempt(() => {
      const final = this.rendering.render(written);
      return final && read(final);
    });
  }
}
