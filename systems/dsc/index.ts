import type { Bridge, BridgedFiles } from '../../core/bridge.ts';
import { type Declared, GoalError, type Schema } from '../../core/definition.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import { canonical, type JsonObject } from '../../core/json.ts';
import { FLAG, input, TEXT, TEXTS, tools } from '../shared/contracts.ts';
import { checkSchemas } from '../shared/foreign.ts';
import { actionsOf } from './actions.ts';
import { type Manifest, manifestIn, operationsOf, takesJsonArgument } from './manifest.ts';
import { observerOf } from './observe.ts';
import { definitionsIn, type Property, propertiesOf } from './properties.ts';
import { checkKey, DscResource, valuesOf, variablesOf } from './resource.ts';

interface Settings {
  readonly type?: string;
  readonly schema?: string;
  readonly key?: string | readonly string[];
  readonly secret?: readonly string[];
  readonly directory?: string;
  readonly destroys?: boolean;
}

/** A command-based resource of Microsoft DSC v3, as a system. */
export const dsc: Bridge = {
  key: 'dsc',
  standalone: { name: /\.dsc\.(?:resource|manifests)\.(?:json|ya?ml)$/i, setting: 'manifest' },
  settings: {
    type: 'object',
    additionalProperties: false,
    required: ['manifest'],
    properties: {
      manifest: TEXT,
      type: TEXT,
      schema: TEXT,
      key: { ...TEXTS, type: ['string', 'array'] },
      secret: TEXTS,
      directory: { ...TEXT, pattern: '^/[^|$]*$' },
      destroys: FLAG,
    },
  },

  build(given, files, name) {
    const settings: Settings = given;
    const manifest = manifestIn(files, settings.type);
    const root = schemaOf(manifest, settings, files);
    const properties = propertiesOf(root);
    checkSchemas(
      properties.map(({ name, schema }) => [name, schema]),
      settings.schema ? 'schema' : 'manifest',
    );
    const identity =
      settings.key === undefined
        ? properties.filter(({ required }) => required)
        : named([settings.key].flat(), properties, 'key');
    const directory = settings.directory?.replace(/(.)\/+$/, '$1');
    const resource = new DscResource(manifest, properties, identity, directory, settings.key === undefined);
    const system = name ?? nameOf(manifest);
    return {
      system,
      description: manifest.description ?? `The DSC resource ${manifest.type}.`,
      enumerable: false,
      needs: tools(...operationsOf(manifest).map((operation) => resource.toolFor(operation))),
      state: { ...definitionsIn(root), properties: fieldsOf(resource, named(settings.secret, properties, 'secret')) },
      normalize: (goal) => normalize(resource, goal),
      observe: observerOf(resource),
      actions: actionsOf(resource, system, settings.destroys ?? false),
    };
  },
};

/** `Example.Demo/TimeZone` is `time_zone`. */
function nameOf({ type }: Manifest): string {
  return type
    .replace(/^.*\//, '')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase();
}

function schemaOf({ type, schema }: Manifest, settings: Settings, files: BridgedFiles): JsonObject {
  const found = settings.schema === undefined ? schema?.embedded : files.data('schema', { type: 'object' });
  if (found) return found;
  const { executable, args = [] } = schema?.command ?? {};
  const command = [executable, ...args.filter((argument) => typeof argument === 'string')].join(' ');
  const how = executable ? `Save what "${command}" prints` : 'Write one';
  throw new GoalError(`The manifest of ${type} holds no schema, and roles are checked before any host is asked.`, {
    field: 'manifest',
    hint: `${how}, and name that file in a system's file, as "dsc: {manifest: FILE, schema: FILE}".`,
  });
}

function named(names: readonly string[] = [], properties: readonly Property[], setting: string): Property[] {
  const known = properties.map(({ name }) => name);
  return names.map((name) => {
    const property = properties[known.indexOf(name)];
    if (property) return property;
    const hint = didYouMean(name, known) ?? `It has: ${known.join(', ')}.`;
    throw new GoalError(`The resource has no property "${name}".`, { field: setting, hint });
  });
}

function fieldsOf(resource: DscResource, secrets: readonly Property[]): Record<string, Schema> {
  const { manifest, observed, inputs } = resource;
  const isExposed = operationsOf(manifest).some(takesJsonArgument);
  if (isExposed && secrets.length > 0)
    throw new GoalError('This resource takes its input as an argument, where any user of the host can read it.', {
      field: 'secret',
      hint: 'For secrets, it must take "input": "stdin" or "env".',
    });
  const fields = [...observed, ...inputs].map((property) => {
    const marks = {
      'x-input': inputs.includes(property),
      'x-secret': secrets.includes(property),
      'x-exposed': isExposed,
    };
    return [
      property.field,
      { ...property.schema, ...property.marks, ...Object.fromEntries(Object.entries(marks).filter(([, is]) => is)) },
    ];
  });
  return {
    ...Object.fromEntries(fields),
    ...(manifest.test && {
      tested: { const: true, description: "The resource's own test passes. Every goal wants that." },
    }),
    dsc_required: input({ type: 'object' }, 'Filled in from the goal: the required properties beside its key.'),
  };
}

function normalize(resource: DscResource, { key, fields }: Declared): Declared {
  const { identity, lone, properties, settable, manifest } = resource;
  if (lone) checkKey(key, lone);
  // What is to be absent can have no fields.
  const isNeeded = (property: Property): boolean =>
    property !== lone && (identity.includes(property) || (property.required && fields.exists !== false));
  const missing = properties.find((property) => isNeeded(property) && fields[property.field] === undefined);
  if (missing) throw new GoalError(`${manifest.type} requires "${missing.field}".`);
  if (operationsOf(manifest).some((operation) => operation.input === 'env')) variablesOf(valuesOf(properties, fields));
  const required = valuesOf(settable.filter(isNeeded), fields);
  const parts = identity
    .map(({ field }) => fields[field])
    .map((part) => (typeof part === 'string' && !/[\s"]/.test(part) ? part : canonical(part)));
  return {
    key: lone ? key : parts.join(' ') || 'self',
    fields: {
      ...fields,
      ...(Object.keys(required).length > 0 && { dsc_required: required }),
      ...(manifest.test && fields.exists !== false && { tested: true }),
    },
  };
}
