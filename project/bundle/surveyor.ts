import { dirname } from 'node:path';
import { entry } from '../../core/collections.ts';
import { Unobserved } from '../../core/state.ts';
import { type Origin, TemplateError } from '../jinja/errors.ts';
import { newRun, parseAt } from '../jinja/execute.ts';
import { type Environment, Frame, type Names, type TemplateText } from '../jinja/frame.ts';
import { evaluateExpression, renderTemplate } from '../jinja/index.ts';
import type { Named, Py } from '../jinja/python/types.ts';
import { changeDialect, FILE_DIALECT, hasTags, parseLoneExpression } from '../jinja/syntax/index.ts';
import type { Dialect } from '../jinja/syntax/lexer.ts';
import { searchPath } from '../scope/files.ts';
import type { Resolver } from '../scope/resolver.ts';
import type { RoleVars } from '../scope/role-vars.ts';
import type { Surveyor } from '../scope/session.ts';
import { Secret } from '../values.ts';
import { Expressions } from './expressions.ts';
import { hasChance, localLook } from './nodes.ts';
import { attempt, FAILED, oneOf, readAll } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import { SurveyedVars } from './role-vars.ts';
import { Statements } from './statements.ts';
import { REFUSAL, Undecided } from './undecided.ts';

/** Renders a template with nothing known of the host. Where that is not enough, it surveys it, and throws `Undecided`. */
export class TemplateSurveyor implements Surveyor {
  /** What was thrown last. A scope hands on only that something is unobserved. */
  last = Undecided.of([]);
  private readonly undecided = new WeakMap<Resolver, Map<string, Undecided>>();
  private readonly placeholders = new WeakMap<object, Undecided>();

  constructor(private readonly privacy: Privacy) {}

  render(template: TemplateText, dialect: Dialect, given: Environment, resolver: Resolver): Py {
    if (!hasTags(template.text, dialect)) return template.text;
    const parsed = parseAt(template, dialect, false);
    const included = changeDialect(parsed.dialect, { literalBackslashes: false });
    let isUnsteady = false;
    const load = (name: string): TemplateText | undefined => {
      const other = given.load(name);
      if (!other) return undefined;
      const { body } = parseAt(other, included, true);
      refuseLocalLook(body, other.origin);
      if (hasChance(body) && !isUnsteady) throw Undecided.of([]);
      return other;
    };
    const environment = { ...given, load };
    const beside = 'path' in template ? searchPath([dirname(String(template.path))], 'templates') : [];
    const survey = (): Undecided => {
      isUnsteady = true;
      const folders = [...resolver.folders('templates'), ...beside];
      return new Statements(new Expressions(this.privacy, resolver), this.privacy, folders).template(
        template,
        parsed,
        environment,
      );
    };
    return this.either(template, parsed.body, resolver, () => renderTemplate(template, dialect, environment), survey);
  }

  evaluate(text: string, origin: Origin, resolver: Resolver): Py {
    const environment = resolver.environment();
    const node = parseLoneExpression(text);
    const survey = (): Undecided => {
      const frame = new Frame(newRun(environment, FILE_DIALECT, environment.variables), origin);
      return oneOf([new Expressions(this.privacy, resolver).value(node, frame)], []);
    };
    return this.either({ text, origin }, node, resolver, () => evaluateExpression(text, origin, environment), survey);
  }

  roleVars(...[entries, resolverWith]: ConstructorParameters<typeof RoleVars>): RoleVars {
    return new SurveyedVars(entries, resolverWith, this, this.privacy);
  }

  finished(value: Py): void {
    const open = readAll(value).filter((part) => part !== FAILED);
    if (open.length > 0) this.raise(Undecided.of(open));
  }

  queried(names: readonly string[], variables: Names, given: Named | undefined): void {
    const read = (name: string): Py =>
      given?.get(name) ?? variables.get(name) ?? (name === 'inventory' ? (variables.get('hostvars') ?? null) : null);
    for (const name of names) readAll(attempt(() => read(name)));
  }

  /** A variable's value that throws where it is read. */
  placeholder(undecided: Undecided): Secret {
    const secret = new Secret(() => this.raise(undecided));
    this.placeholders.set(secret, undecided);
    return secret;
  }

  behind(value: unknown): Undecided | undefined {
    return value instanceof Secret ? this.placeholders.get(value) : undefined;
  }

  raise(undecided: Undecided): never {
    this.last = undecided;
    throw undecided;
  }

  private either(
    { text, origin }: TemplateText,
    tree: object,
    resolver: Resolver,
    render: () => Py,
    survey: () => Undecided,
  ): Py {
    refuseLocalLook(tree, origin);
    const known = this.undecided.get(resolver) ?? new Map<string, Undecided>();
    this.undecided.set(resolver, known);
    return this.privacy.rendering(text, resolver.host.name, () => {
      try {
        if (!known.has(text) && !hasChance(tree)) return render();
      } catch (error) {
        if (!(error instanceof Unobserved)) throw error;
      }
      return this.raise(entry(known, text, survey));
    });
  }
}

function refuseLocalLook(tree: object, origin: Origin): void {
  const found = localLook(tree);
  if (!found) return;
  const message = `"${found.name}" looks at the controller, and in a bundle it would look at the host.`;
  const hint = 'Use the lookups env, fileglob or first_found, which are answered when the bundle is made.';
  throw Object.assign(new TemplateError(message, REFUSAL, hint), { places: [{ origin, line: found.line }] });
}
