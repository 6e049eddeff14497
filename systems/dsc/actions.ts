import { mapValues } from '../../core/collections.ts';
import type { ActionDefinition, Call, Contract, Schema } from '../../core/definition.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, demanding, optional, TEXT } from '../shared/contracts.ts';
import { paramFor } from '../shared/foreign.ts';
import library from './invoke.sh';
import type { Operation } from './manifest.ts';
import type { Property } from './properties.ts';
import { type DscResource, valuesOf } from './resource.ts';

const CONTEXTS: Readonly<Record<string, Demand>> = {
  elevated: ['.host.self.user_uid == 0', '"the resource must run as root: run with -b"'],
  restricted: ['.host.self.user_uid != 0', '"the resource must not run as root"'],
};

export function actionsOf(resource: DscResource, system: string, destroys: boolean): Record<string, ActionDefinition> {
  const { set, test, delete: deletion } = resource.manifest;
  const remover = set?.handlesExist ? set : deletion;
  const [key, keySchema] = keyParamOf(resource);
  const about = (fields: Fields): Contract => ({ [system]: { [`$${key}`]: fields } });
  const paramsFor = (properties: readonly Property[]): Record<string, Schema> =>
    Object.fromEntries(
      properties.map((each) => [each.field, resource.identity.includes(each) ? each.schema : paramFor(each.schema)]),
    );
  const inputs = { [key]: keySchema, ...paramsFor(resource.inputs), dsc_required: optional({ type: 'object' }) };
  const settable = { ...paramsFor(resource.settable), ...(test && { tested: optional({ const: true }) }) };
  const setting = {
    params: { ...inputs, ...settable },
    post: about({ exists: true, ...mapValues(settable, (_, field) => `$${field}`) }),
  };

  const body =
    (operation: Operation, state: (call: Call) => JsonObject) =>
    (call: Call): string =>
      scriptOf(resource, operation, { ...resource.instance(String(call.args[key]), call.args), ...state(call) });
  const earlier = ({ detail }: Call): JsonObject => (isObject(detail) ? detail : {});
  // Some resources replace all of an instance, and a field that no goal mentions is to be left alone.
  const desired = (call: Call): JsonObject => ({ ...earlier(call), ...valuesOf(resource.settable, call.args) });
  const hasExist = (exists: boolean): JsonObject => (set?.handlesExist ? { _exist: exists } : {});
  const remove = remover && body(remover, () => hasExist(false));
  const restore = set && body(set, (call) => ({ ...earlier(call), ...hasExist(true) }));
  const run = set && body(set, (call) => ({ ...desired(call), ...hasExist(true) }));

  const actions: Record<string, ActionDefinition> = {};
  if (set) {
    const common = { ...setting, ...commonTo(set), run };
    actions.create = { ...common, pre: about({ exists: false }), ...(remove && { undo: remove }) };
    actions.set = { ...common, pre: about({ exists: true }), undo: restore };
  }
  if (remover) {
    const contract = { params: inputs, pre: about({ exists: true }), post: about({ exists: false }) };
    const undo = restore && !destroys && { undo: restore };
    actions.delete = { ...contract, ...commonTo(remover), destroys, run: remove, ...undo };
  }
  return actions;
}

/** The planner binds a key as text or as a number. Without a lone property, `normalize` works the key out. */
function keyParamOf({ lone }: DscResource): [name: string, schema: Schema] {
  if (!lone) return ['dsc_key', { ...TEXT, default: 'self' }];
  return [lone.field, lone.schema.type === 'boolean' ? TEXT : lone.schema];
}

function commonTo({ requireSecurityContext = 'current' }: Operation): ActionDefinition {
  const demand = CONTEXTS[requireSecurityContext];
  return { declared_only: true, ...(demand && demanding([demand])) };
}

/** What `set` returns is not needed in either form: the instance is observed again. */
function scriptOf(resource: DscResource, operation: Operation, input: JsonObject): string {
  const verb = operation === resource.manifest.set ? 'set' : 'delete';
  const meanings = Object.keys(resource.manifest.exitCodes ?? {}).map(
    (code) => `${quote(code)}) echo ${quote(resource.failure(verb, code))} ;;`,
  );
  const explain = `dsc_status=$?; case $dsc_status in ${meanings.join(' ')} esac; exit "$dsc_status"`;
  return `${library}\n${resource.call(operation, input)} >/dev/null || { ${explain}; }`;
}
