import type { BridgedFiles } from '../../core/bridge.ts';
import { GoalError, type Schema } from '../../core/definition.ts';
import { isList, isObject, type JsonObject } from '../../core/json.ts';
import { FLAG, TEXT } from '../shared/contracts.ts';

export type Argument = string | JsonObject;

export interface Operation {
  readonly executable: string;
  readonly args?: readonly Argument[];
  readonly input?: 'env' | 'stdin';
  readonly return?: 'state' | 'stateAndDiff';
  readonly handlesExist?: boolean;
  readonly requireSecurityContext?: 'current' | 'elevated' | 'restricted';
}

/** The parts of a DSC v3 resource manifest that are used. */
export interface Manifest {
  readonly type: string;
  readonly version: string;
  readonly description?: string;
  readonly get: Operation;
  readonly set?: Operation;
  readonly test?: Operation;
  readonly delete?: Operation;
  readonly exitCodes?: { readonly [code: string]: string };
  readonly schema?: { readonly embedded?: JsonObject; readonly command?: Operation };
}

const OPERATION = {
  type: 'object',
  required: ['executable'],
  properties: {
    executable: { ...TEXT, pattern: '^[^|$]+$' },
    args: {
      type: 'array',
      items: {
        type: ['string', 'object'],
        additionalProperties: false,
        properties: {
          jsonInputArg: TEXT,
          mandatory: FLAG,
          resourceTypeArg: TEXT,
          resourceVersionArg: TEXT,
          whatIfArg: TEXT,
        },
      },
    },
    input: { enum: ['env', 'stdin'] },
    return: { enum: ['state', 'stateAndDiff'] },
    handlesExist: FLAG,
    requireSecurityContext: { enum: ['current', 'elevated', 'restricted'] },
  },
};

/** Open, as DSC adds keys from release to release. */
const MANIFEST: Schema = {
  type: 'object',
  required: ['type', 'version', 'get'],
  properties: {
    type: { ...TEXT, pattern: '^\\w+(\\.\\w+)*/\\w+$' },
    version: TEXT,
    description: TEXT,
    get: OPERATION,
    set: OPERATION,
    test: OPERATION,
    delete: OPERATION,
    exitCodes: { type: 'object', additionalProperties: TEXT },
    schema: { type: 'object', properties: { embedded: { type: 'object' }, command: OPERATION } },
  },
};

/** The manifest in the file; or, where that lists several under `resources`, the one of this type. */
export function manifestIn(files: BridgedFiles, type: string | undefined): Manifest {
  const whole = files.data('manifest', { type: 'object' });
  const all = isList(whole.resources) ? whole.resources : [whole];
  const types = all.map((each) => (isObject(each) ? each.type : undefined));
  const index = type === undefined && all.length === 1 ? 0 : types.indexOf(type ?? '');
  const chosen = all[index];
  if (!isObject(chosen)) {
    const message = type === undefined ? `This file has ${all.length} resources.` : `The file has no resource ${type}.`;
    const hint = `Name one in a system's file, as "dsc: {manifest: FILE, type: TYPE}". It has: ${types.join(', ')}.`;
    throw new GoalError(message, { field: type === undefined ? 'manifest' : 'type', hint });
  }
  if ((chosen.kind ?? 'resource') !== 'resource' || chosen.adapter) {
    const message = `${chosen.type} is of the kind "${chosen.kind ?? 'adapter'}", which only dsc itself can run.`;
    throw new GoalError(message, { field: 'manifest', hint: 'Only command-based resources become systems.' });
  }
  const resources = { prefixItems: [...all.slice(0, index).map(() => ({})), MANIFEST] };
  files.data('manifest', chosen === whole ? MANIFEST : { properties: { resources } });
  return chosen as unknown as Manifest;
}

export function operationsOf({ get, set, test, delete: remove }: Manifest): Operation[] {
  return [get, set, test, remove].filter((operation) => operation !== undefined);
}

export function takesJsonArgument({ args = [] }: Operation): boolean {
  return args.some((argument) => typeof argument === 'object' && 'jsonInputArg' in argument);
}
