import { elementsOf } from '../conditions.ts';
import type { ActionDefinition, Schema } from '../definition.ts';
import { validate } from '../schema/index.ts';
import { parseDuration } from '../script.ts';
import { actionIn, type Catalogue, checkJq, lookUp } from './catalogue.ts';
import { checkContract, checkReferences, type Names } from './check-contract.ts';
import type { Place } from './place.ts';

interface ActionContext {
  readonly catalogue: Catalogue;
  /** The system whose action it is; for an implementation, the abstract one. */
  readonly system: string;
  /** The action of the abstract system to which this one adds. */
  readonly base?: ActionDefinition;
  /** Faults may have taken some of its parameters away. */
  readonly isDamaged: boolean;
}

export function checkAction(action: ActionDefinition, context: ActionContext, place: Place): void {
  const { catalogue, base } = context;
  const params = { ...base?.params, ...action.params };
  const lets = Object.keys({ ...base?.let, ...action.let });
  const known = new Map<string, Schema>([...lets.map((name) => [name, {}] as const), ...Object.entries(params)]);
  const names = context.isDamaged ? undefined : known;

  checkNames(action, known, place);
  checkParams(action, place);
  for (const part of ['pre', 'post', 'during'] as const) {
    checkContract(action[part], { catalogue, names, isEffect: part !== 'pre' }, place.at(part));
  }
  const seeing = (earlier: readonly string[]): readonly string[] | undefined =>
    names && [...Object.keys(params), ...earlier];
  for (const [name, value] of Object.entries(action.let ?? {})) {
    const variables = seeing(lets.slice(0, lets.indexOf(name)));
    if (typeof value === 'string') checkJq(value, { systems: catalogue, variables }, place.at('let', name));
  }
  if (action.guard !== undefined)
    checkJq(action.guard, { systems: catalogue, variables: seeing(lets) }, place.at('guard'));
  for (const part of ['reads', 'disturbs'] as const) {
    for (const [index, text] of (action[part] ?? []).entries()) {
      lookUp(catalogue, text.replace(/:.*/s, ''), place.at(part, index));
    }
  }
  checkBodies(action, known, place);
  checkSteps(action, context, names, place);
}

/** `system.action`, from either that or the name of an action of `system`. */
export function actionId(written: string, system: string): string {
  return written.includes('.') ? written : `${system}.${written}`;
}

/** Each becomes a variable of the shell, beside those that the host and Ordain set. */
function checkNames(action: ActionDefinition, known: ReadonlyMap<string, Schema>, place: Place): void {
  for (const part of ['params', 'let'] as const) {
    for (const name of Object.keys(action[part] ?? {})) {
      const fault = (reason: string, hint = 'Give it another name.'): void =>
        place.at(part, name).key.fault('invalid_name', `"${name}" cannot name a value: ${reason}.`, hint);
      if (!/^[A-Za-z_]\w*$/.test(name)) {
        fault('it becomes a shell variable', 'Use letters, digits and _, and start with a letter.');
      } else if (!/[a-z]/.test(name)) {
        fault('names in capitals, such as PATH, belong to the environment', 'Write it in lower case.');
      } else if (name.startsWith('before_')) {
        fault('variables that start with before_ hold the state before the step');
      } else if (part === 'let' && Object.hasOwn(action.params ?? {}, name)) {
        fault('a parameter has that name');
      } else if (name === '__proto__' || name === '__loc__') {
        fault('it is reserved');
      }
    }
  }
  for (const [, name = ''] of action.refusal?.matchAll(/\{\{\s*(\w+)\s*\}\}/g) ?? []) {
    if (known.has(name))
      place.at('refusal').fault('template_in_contract', 'A refusal is never rendered.', `Write $${name}.`);
  }
}

function checkParams(action: ActionDefinition, place: Place): void {
  for (const [name, schema] of Object.entries(action.params ?? {})) {
    const at = place.at('params', name);
    if (schema.default !== undefined) at.at('default').issues(validate(schema, schema.default, 'default'));
    for (const [index, spare] of elementsOf(schema['x-spare']).entries()) {
      at.at('x-spare', index).issues(validate(schema, spare, 'x-spare'));
    }
  }
}

function checkBodies(action: ActionDefinition, known: ReadonlyMap<string, Schema>, place: Place): void {
  for (const part of ['run', 'save', 'undo', 'settle'] as const) {
    const script = action[part];
    if (typeof script !== 'string' || !script.includes('{{')) continue;
    // Other braces are left alone: `docker inspect -f '{{.State}}'` is fine.
    const rendered = [...script.matchAll(/\{\{-?\s*([A-Za-z_]\w*)[^{}]*\}\}/g)].map(([, name = '']) => name);
    for (const name of new Set(rendered.filter((each) => known.has(each) || each.startsWith('before_')))) {
      const message = `Scripts are never rendered, so "{{ ${name} }}" would reach the shell as it is.`;
      place.at(part).fault('template_in_script', message, `Write "$${name}": it is in the script's environment.`);
    }
  }
  if (action.run !== undefined && action.steps) {
    place
      .at('steps')
      .fault(
        'invalid_action',
        'An action has "run" or "steps", not both.',
        'Give the script an action of its own, and name that among the steps.',
      );
  }
  if (action.timeout !== undefined && !parseDuration(action.timeout)) {
    place
      .at('timeout')
      .fault(
        'invalid_value',
        `"${action.timeout}" is not a length of time.`,
        'Write a number of seconds, or 90s, 5m or 1h.',
      );
  }
}

function checkSteps(action: ActionDefinition, { catalogue, system }: ActionContext, names: Names, place: Place): void {
  for (const [index, step] of (action.steps ?? []).entries()) {
    const at = place.at('steps', index);
    const [owner = '', ...rest] = actionId(step.action, system).split('.');
    const name = rest.join('.');
    const found = lookUp(catalogue, owner, at.at('action'));
    const called = found && actionIn(found.definition, name);
    if (found && !called && !found.draft.isDamaged('actions')) {
      at.at('action').unknown('action', name, Object.keys(found.definition.actions ?? {}), ` of ${owner}`);
    }
    if (action.reboots || called?.reboots) {
      at.fault('invalid_action', 'A reboot comes after the commit, so it neither has "steps" nor is one of them.');
    }
    const params = new Map(Object.entries(called?.params ?? {}));
    for (const [param, value] of Object.entries(step.args ?? {})) {
      const [schema, arg] = [params.get(param), at.at('args', param)];
      if (checkReferences(value, names, arg) && schema) arg.issues(validate(schema, value, param));
      if (called && !schema) arg.unknown('parameter', param, params.keys(), ` of ${owner}.${name}`);
    }
  }
}
