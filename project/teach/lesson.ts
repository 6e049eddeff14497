import { InputError, type Lack } from '../../core/diagnostics.ts';
import { isObject, type Json, type JsonObject } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Action, Systems } from '../../core/system.ts';
import { toJson } from '../values.ts';
import { parseYaml } from '../yaml/index.ts';

/** What a user gives for a `Lack`. */
export interface Lesson {
  readonly run?: string | undefined;
  /** In place of `run`, existing actions in order, each as `ACTION [PARAM=VALUE ...]`. */
  readonly steps?: readonly string[] | undefined;
  /** Without it, the undo is inferred from the contracts of the existing actions. */
  readonly undo?: string | undefined;
  /** For an implementation: its name, the jq test on the facts, and its observer. */
  readonly name?: string | undefined;
  readonly platform?: string | undefined;
  readonly observe?: string | undefined;
}

const WORD = /(?:[^\s"'[{]|"[^"]*"|'[^']*'|\[[^\]]*\]|\{[^}]*\})+/g;

/** The action as its file will have it. One that has a contract already gets only a body. */
export function actionFor(lack: Lack, { run, steps = [], undo }: Lesson, systems: Systems): JsonObject {
  if (Boolean(run?.trim()) === steps.length > 0)
    throw new InputError('An action needs a script or steps, and not both.');
  if (undo && steps.length > 0) {
    throw new InputError('An action that is made of others is undone by their undos.', 'Leave the undo out.');
  }
  const params = isObject(lack.contract.params) ? lack.contract.params : {};
  const own = Object.keys(params);
  const withExamples = own.map((name) => {
    const [schema, wanted] = [params[name], lack.wanted?.[name]];
    return [name, isObject(schema) && wanted !== undefined ? { ...schema, examples: [wanted] } : schema];
  });
  return {
    ...(lack.part === 'action' && { ...lack.contract, params: Object.fromEntries(withExamples) }),
    ...(run ? { run } : { steps: steps.map((step) => stepFrom(step, lack.system, own, systems)) }),
    ...(undo && { undo }),
  };
}

/** A parameter that is not given gets the one of `own` with its name. */
function stepFrom(text: string, system: string, own: readonly string[], systems: Systems): JsonObject {
  const [name = '', ...pairs] = text.match(WORD) ?? [];
  const action = actionNamed(name, system, systems);
  const shared = own.filter((param) => action.params.has(param)).map((param): [string, Json] => [param, `$${param}`]);
  const args = new Map([...shared, ...pairs.map((pair) => argumentFrom(pair, action))]);
  const lacking = [...action.params.values()].find(
    (param) => !args.has(param.name) && !param.optional && param.default === undefined,
  );
  if (lacking) {
    const hint = `Write "${name} ${lacking.name}=VALUE", where the value may be ${own.map((each) => `$${each}`).join(' or ')}.`;
    throw new InputError(`${action.id} needs a value for "${lacking.name}".`, hint);
  }
  return { action: name, args: Object.fromEntries(args) };
}

function actionNamed(name: string, system: string, systems: Systems): Action {
  const [owner = '', action = ''] = name.includes('.') ? name.split('.') : [system, name];
  const actions = systems.get(owner)?.actions;
  const found = actions?.get(action);
  if (found) return found;
  const hint = actions ? suggest(action, actions.keys(), 'actions') : suggest(owner, systems.keys(), 'systems');
  throw new InputError(`There is no action ${owner}.${action}.`, hint);
}

function argumentFrom(pair: string, { id, params }: Action): [string, Json] {
  const [, name = '', text] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (text === undefined) throw new InputError(`"${pair}" is not of the form PARAM=VALUE.`);
  const param = params.get(name);
  if (!param) throw new InputError(`${id} has no parameter "${name}".`, suggest(name, params.keys(), 'parameters'));
  const isBareText = param.schema.type === 'string' && !/^["']/.test(text);
  return [name, isBareText ? text : toJson(parseYaml(text, `the value of ${name}`, { dialect: 'core' }).value)];
}
