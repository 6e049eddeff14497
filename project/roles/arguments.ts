import { InputError } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import { type Fields, Unobserved } from '../../core/state.ts';
import { checked } from '../checked.ts';
import type { Scope } from '../scope/index.ts';
import { Secret, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import type { Assignment } from './assignments.ts';
import type { Parameter, Role } from './model.ts';
import { isLiteral, Rendering } from './rendering.ts';
import { concealSecretParts, withSecretsMarked } from './secrecy.ts';

export interface Arguments {
  /** As templates see them. */
  readonly values: ReadonlyMap<string, Value>;
  readonly params: Fields;
}

/** Stands for an argument that failed. A template that reads it is passed over, and the others are still checked. */
const UNDECIDED = new Secret(() => {
  throw new Unobserved([]);
});

/** Renders the arguments where they were given, then the defaults in the role's own scope. Failures go to `giver`. */
export function bindArguments(
  role: Role,
  assignment: Assignment,
  giver: Rendering,
  ownScope: (params: ReadonlyMap<string, Value>) => Scope,
): Arguments {
  const { findings, context } = giver;
  checkNames(role, assignment, giver);
  const values = new Map<string, Value>();
  const params: Record<string, Json> = {};
  const bind = (name: string, { schema }: Parameter, written: Written, rendering: Rendering): void => {
    try {
      const value = rendering.capture(written);
      if (value === undefined) return;
      const marked = withSecretsMarked(value, schema, context.secrets);
      params[name] = checked(written.holding(marked), schema, name);
      values.set(name, marked);
    } catch (error) {
      findings.record(error);
      values.set(name, UNDECIDED);
    }
  };
  for (const [name, param] of role.params) {
    const written = assignment.args.get(name);
    if (written) bind(name, param, written, giver);
  }
  const unset = unsetParams(role, values);
  for (const [name, param] of unset) {
    // Otherwise a variable of the inventory would stand in for a param that is still to come.
    const later = unset.filter(([other]) => other !== name && !values.has(other));
    const barred = later.map(([other]): [string, Value] => [other, tooEarly(other, param)]);
    const own = new Rendering(ownScope(new Map([...values, ...barred])), context);
    if (param.default) bind(name, param, param.default, own);
    giver.addReads(own.reads);
    if (values.has(name)) continue;
    findings.record(missingArgument(name, param, assignment));
    values.set(name, UNDECIDED);
  }
  return { values, params };
}

function tooEarly(name: string, reader: Parameter): Secret {
  return new Secret(() => {
    throw reader.written.error(
      'invalid_role',
      `This default uses "${name}", whose own comes later.`,
      `Move "${name}" above it.`,
    );
  });
}

function checkNames({ name: role, params }: Role, { args }: Assignment, { context, findings }: Rendering): void {
  const unknown = [...args].filter(([name]) => !params.has(name));
  for (const [name, written] of args) concealSecretParts(written, params.get(name)?.schema, context.secrets);
  // The slip may be in the name of a password.
  if ([...params.values()].some(({ schema }) => schema['x-secret']))
    for (const [, written] of unknown) written.conceal();
  for (const [name, written] of unknown) {
    const hint = suggest(name, params.keys(), 'params');
    findings.add([written.problem('unknown_key', `The role "${role}" has no param "${name}".`, hint, 'key')]);
  }
}

function missingArgument(name: string, param: Parameter, { id, written }: Assignment): InputError {
  return new InputError({
    kind: 'missing_argument',
    message: `The role "${id}" needs the argument "${name}".`,
    sources: [written.source('key'), param.written.source('key')],
    hint: `Write ${id}: {${name}: ...} under ordain_roles, in the inventory or with -e, or under the "roles" that includes it.`,
  });
}

/** Those with literal defaults come first, since a computed default may read them. */
export function unsetParams(role: Role, bound: ReadonlyMap<string, unknown>): [string, Parameter][] {
  const isComputed = ([, param]: [string, Parameter]): number => Number(!isLiteral(param.default?.value ?? null));
  return [...role.params].filter(([name]) => !bound.has(name)).sort((a, b) => isComputed(a) - isComputed(b));
}
