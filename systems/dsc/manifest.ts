import type { Schema } from '../../core/definition.ts';
import type { JsonObject } from '../../core/json.ts';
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
export const MANIFEST: Schema = {
  type: 'object',
  required: ['type', 'version', 'get'],
  properties: {
    type: { ...TEXT, pattern: '^\\w+(\\.\\w+)*/\\w+$' },
    version: TEXT,
    description: TEXT,
    kind: { enum: ['resource'] },
    get: OPERATION,
    set: OPERATION,
    test: OPERATION,
    delete: OPERATION,
    exitCodes: { type: 'object', additionalProperties: TEXT },
    schema: { type: 'object', properties: { embedded: { type: 'object' }, command: OPERATION } },
  },
};

export function operationsOf({ get, set, test, delete: remove }: Manifest): Operation[] {
  return [get, set, test, remove].filter((operation) => operation !== undefined);
}

export function takesJsonArgument({ args = [] }: Operation): boolean {
  return args.some((argument) => typeof argument === 'object' && 'jsonInputArg' in argument);
}
