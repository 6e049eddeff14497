import type { Declared } from '../../core/definition.ts';
import type { Read } from '../../core/query.ts';
import { Findings, quietly } from '../findings.ts';
import { isBraced } from '../jinja/syntax/index.ts';
import type { Loop } from '../scope/role-vars.ts';
import { isDict, isValueList, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { filledBy } from './fields.ts';
import { GoalBuilder } from './goals.ts';
import { type Dormant, type Draft, globOf, type Pattern } from './links.ts';
import { withMembers } from './members.ts';
import type { ActiveRole, Context, GoalSpec } from './model.ts';
import { isLiteral, Rendering } from './rendering.ts';
import { normalized, renderState } from './state.ts';

const FALSE_WORDS = /^(false|no|off|0)$/i;

/** What one entry of `state` comes to on one host, after its `for_each` and its `when`. */
export class Expansion {
  readonly findings = new Findings();
  readonly drafts: Draft[] = [];
  readonly dormant: Dormant[] = [];
  /** The `requires` of its faulty goals, which are checked all the same. */
  readonly looseEnds: Pattern[] = [];
  /** What each `when` read of the host. */
  readonly tests: { readonly reads: readonly Read[]; readonly written: Written }[] = [];
  private readonly turns = new Set<string>();
  private lastTurn: string | undefined;

  constructor(
    readonly spec: GoalSpec,
    private readonly active: ActiveRole,
    private readonly context: Context,
  ) {
    const rendering = new Rendering(active.scope.withLocals(spec.locals), context, active.reads);
    this.expandEach(spec.loops, rendering);
    if (spec.knownAs === undefined) return;
    const { knownAs: key, system } = spec;
    this.dormant.push({ system: system.name, key, label: key, known: true, fields: [], isAlias: true });
  }

  private expandEach([loop, ...inner]: readonly Loop[], rendering: Rendering): void {
    if (!loop) {
      this.expand(rendering);
      return;
    }
    const [name, forEach] = loop;
    const items = rendering.attempt(() => itemsOf(forEach, rendering));
    const inherited = [...this.active.reads, ...rendering.reads];
    for (const item of items ?? []) {
      this.expandEach(inner, new Rendering(rendering.scope.withItem(item, name), this.context, inherited));
    }
    if (items?.length) return;
    this.sleep(undefined);
    // As in Ansible, `when: users is defined` guards `for_each: users`.
    if (items || quietly(() => this.isOn(new Rendering(rendering.scope, this.context))) === false) return;
    this.findings.include(rendering.findings);
    this.handOnDoubts(new GoalBuilder(this.spec, this.active, rendering), rendering);
  }

  private expand(rendering: Rendering): void {
    const builder = new GoalBuilder(this.spec, this.active, rendering);
    const on = rendering.attempt(() => this.isOn(rendering));
    const { refuse } = this.spec;
    if (on && refuse) rendering.attempt(() => throwRefusal(refuse, rendering));
    const draft = on && !refuse ? this.inTurn(this.named(builder.build())) : undefined;
    if (!on || refuse) {
      quietly(() => builder.renderKey());
      this.handOnDoubts(builder, rendering);
    }
    const members = draft && rendering.attempt(() => withMembers(draft, this.context.systems, this.spec.key));
    if (members) this.drafts.push(...members);
    else {
      this.sleep(builder.key, builder.declared);
      this.looseEnds.push(...builder.requires);
    }
    this.findings.include(rendering.findings);
  }

  /** A resource that comes again keeps the place of its first turn. */
  private inTurn(draft: Draft | undefined): Draft | undefined {
    if (!draft || !this.spec.inOrder || this.turns.has(draft.goal.key)) return draft;
    const { system, key } = draft.goal;
    const requires = this.lastTurn === undefined ? [] : [{ system, key: this.lastTurn }];
    this.turns.add(key);
    this.lastTurn = key;
    return { ...draft, goal: { ...draft.goal, requires } };
  }

  private named(draft: Draft | undefined): Draft | undefined {
    const { knownAs, system } = this.spec;
    return draft && knownAs !== undefined ? { ...draft, within: [`${system.name}:${knownAs}`] } : draft;
  }

  /** Where the host's state kept `when` or `for_each` from being decided, a step may yet settle it. */
  private handOnDoubts(builder: GoalBuilder, rendering: Rendering): void {
    if (rendering.doubts.length > 0) this.drafts.push({ goal: builder.goal(), requires: [] });
  }

  private isOn(rendering: Rendering): boolean {
    return this.spec.when.every((written) => {
      const since = rendering.reads.length;
      try {
        return isTrue(rendering.evaluate(written));
      } finally {
        const reads = rendering.ownReads(since);
        if (reads.length > 0) this.tests.push({ reads, written });
      }
    });
  }

  private sleep(key: string | undefined, declared?: Declared): void {
    const { system, state } = this.spec;
    const label = key ?? globOf(String(this.spec.key.value));
    const canonical = (declared ?? (key === undefined ? undefined : this.withLiterals(key)))?.key;
    const fields = ['exists', ...(state.template ? [] : state.fields.map(({ field }) => filledBy(field)))];
    this.dormant.push({ system: system.name, key: canonical ?? label, label, known: key !== undefined, fields });
  }

  /** Normalises what needs no rendering. If that is the whole goal, a refusal stands whether it is on or off. */
  private withLiterals(key: string): Declared | undefined {
    const { system, state, broken } = this.spec;
    if (state.template || this.spec.refuse) return undefined;
    const fields = state.fields.filter(({ fixed }) => fixed !== undefined);
    const isWhole = !broken && fields.length === state.fields.length && isLiteral(this.spec.key.value);
    const { role, scope } = this.active;
    const literals = renderState({ ...state, fields }, role.directory, new Rendering(scope, this.context));
    const normalize = (): Declared => normalized(system, key, literals);
    return isWhole ? this.findings.attempt(normalize) : quietly(normalize);
  }
}

function throwRefusal(refuse: Written, rendering: Rendering): never {
  const [message = '', ...advice] = String(toJson(rendering.render(refuse)?.value ?? '')).split('\n');
  throw refuse.error('refused', message, advice.join(' ').trim() || undefined, 'key');
}

/** What a `for_each` comes to, which should be a list. */
export function loopValueOf(forEach: Written, rendering: Rendering): Value | undefined {
  const { value: text } = forEach;
  const isName = typeof text === 'string' && /^\w+$/.test(text);
  const isExpression = typeof text === 'string' && !isName && !isBraced(text);
  return isExpression
    ? rendering.sealing(() => rendering.evaluate(forEach))
    : rendering.capture(isName ? forEach.holding(`{{ ${text} }}`) : forEach);
}

function itemsOf(forEach: Written, rendering: Rendering): readonly Value[] {
  const value = loopValueOf(forEach, rendering);
  if (value === undefined) return [];
  if (isValueList(value)) return value;
  const hint = isDict(value) ? 'For a map, add "| dict2items", and use item.key and item.value.' : undefined;
  throw forEach.error('invalid_value', '"for_each" must give a list.', hint);
}

/** Python's truth, except that text which spells a no is refused: it would count as yes. */
export function isTrue(written: Written | undefined): boolean {
  const json = toJson(written?.value ?? null);
  if (written && typeof json === 'string' && FALSE_WORDS.test(json.trim())) {
    const hint = 'Add "| bool". Variables of INI files and of -e NAME=VALUE hold text.';
    throw written.error('invalid_value', `"when" gives the text "${json}", not true or false.`, hint);
  }
  return typeof json === 'object' && json !== null ? Object.keys(json).length > 0 : Boolean(json);
}
