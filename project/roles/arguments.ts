import { InputError } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import { type Fields, Unobserved } from '../../core/state.ts';
import { checked } from '../checked.ts';
import type { Scope } from '../scope/index.ts';
import { Secret, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import type { Assignment } from './assignments.ts';
import type { Parameter, Role } from './model.ts';
import { Rendering, sealed } from './rendering.ts';
import { concealSecret } from './secrecy.ts';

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
  const bind = (name: string, { schema, secret }: Parameter, written: Written, rendering: Rendering): void => {
    try {
      const value = rendering.capture(written);
      if (value === undefined) return;
      if (secret) context.secrets.add(toJson(value));
      params[name] = checked(written.holding(value), schema, name);
      values.set(name, sealed(value, secret));
    } catch (error) {
      findings.record(error);
      values.set(name, UNDECIDED);
    }
  };
  for (const [name, param] of role.params) {
    const written = assignment.args.get(name);
    if (written) bind(name, param, written, giver);
  }
  for (const [name, param] of [...role.params].filter(([name]) => !values.has(name))) {
    const own = new Rendering(ownScope(new Map(values)), context);
    if (param.default) bind(name, param, param.default, own);
    giver.addReads(own.reads);
    if (values.has(name)) continue;
    findings.record(missingArgument(name, param, assignment));
    values.set(name, UNDECIDED);
  }
  return { values, params };
}

function checkNames({ name: role, params }: Role, { args }: Assignment, { context, findings }: Rendering): void {
  const unknown = [...args].filter(([name]) => !params.has(name));
  for (const [name, written] of args) if (params.get(name)?.secret) concealSecret(written, context.secrets);
  // The slip may be in the name of a password.
  if ([...params.values()].some(({ secret }) => secret)) for (const [, written] of unknown) written.conceal();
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
