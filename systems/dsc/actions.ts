import type { ActionDefinition, Call, Contract, Schema } from '../../core/definition.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, demanding, optional, TEXT } from '../shared/contracts.ts';
import library from './invoke.sh';
import type { Operation } from './manifest.ts';
import { type DscResource, valuesOf } from './resource.ts';

const ANY = optional({ type: ['string', 'number', 'boolean', 'array', 'object'] });

const CONTEXTS: Readonly<Record<string, Demand>> = {
  elevated: ['.host.self.user_uid == 0', '"the resource must run as root: run with -b"'],
  restricted: ['.host.self.user_uid != 0', '"the resource must not run as root"'],
};

export function actionsOf(resource: DscResource, system: string, destroys: boolean): Record<string, ActionDefinition> {
  const { set, test, delete: deletion } = resource.manifest;
  const remover = set?.handlesExist ? set : deletion;
  const about = (fields: Fields): Contract => ({ [system]: { $dsc_key: fields } });
  const inputs: Record<string, Schema> = {
    dsc_key: TEXT,
    dsc_required: ANY,
    ...Object.fromEntries(resource.inputs.map(({ field }) => [field, ANY])),
  };
  const settable = [...resource.settable.map(({ field }) => field), ...(test ? ['tested'] : [])];
  const setting = {
    params: { ...inputs, ...Object.fromEntries(settable.map((field) => [`to_${field}`, ANY])) },
    post: about({ exists: true, ...Object.fromEntries(settable.map((field) => [field, `$to_${field}`])) }),
  };

  const body =
    (operation: Operation, state: (call: Call) => JsonObject) =>
    (call: Call): string =>
      scriptOf(resource, operation, { ...resource.instance(String(call.args.dsc_key), call.args), ...state(call) });
  const earlier = ({ detail }: Call): JsonObject => (isObject(detail) ? detail : {});
  // Some resources replace all of an instance, and a field that no goal mentions is to be left alone.
  const desired = (call: Call): JsonObject => ({ ...earlier(call), ...valuesOf(resource.settable, call.args, 'to_') });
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
