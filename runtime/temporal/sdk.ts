import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import type { DataConverter, TLSConfig } from '@temporalio/client';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import { compress } from './key.ts';
import type { ServerOptions } from './options.ts';

type Codec = NonNullable<DataConverter['payloadCodecs']>[number];
type Payload = Parameters<Codec['decode']>[0][number];

const PACKED = 'binary/brotli';
/** Smaller payloads stay readable in Temporal's own tools. */
const PACK_FROM = 65_536;
const ADDRESS = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i;

/** Where a package of the SDK is: among the project's packages, or beside Ordain. It is never bundled. */
export function locate(name: '@temporalio/client' | '@temporalio/worker', root: string): string {
  for (const from of [join(root, 'ordain.yaml'), import.meta.url]) {
    try {
      return createRequire(from).resolve(name);
    } catch {
      // The next place may have it.
    }
  }
  throw new InputError({
    kind: 'missing_package',
    message: `This needs Temporal's SDK, and ${name} is not installed.`,
    sources: [],
    hint: `Run "npm install ${name}" in the project, or wherever Ordain is installed.`,
  });
}

/** `name` may be a dependency of the package at `path`. */
export function load<Module>(path: string, name = path): Module {
  return createRequire(path)(name) as Module;
}

/** The state of a rollout repeats itself from host to host, and has to fit one payload. */
export const CODEC: Codec = {
  encode: async (payloads) =>
    payloads.map((payload) =>
      payload.data && payload.data.length >= PACK_FROM && encodingOf(payload) === 'json/plain'
        ? { metadata: { encoding: Buffer.from(PACKED) }, data: compress(payload.data) }
        : payload,
    ),
  decode: async (payloads) => payloads.map(unpacked),
};

/** Ordering thousands of hosts can take a busy machine past the SDK's 5 seconds, which kills the worker. Its types omit this. */
export const SANDBOX = { isolateExecutionTimeout: '2 minutes' };

export function valueIn<T>(payload: Payload | null | undefined): T | undefined {
  const data = payload && unpacked(payload).data;
  return data?.length ? (JSON.parse(Buffer.from(data).toString()) as T) : undefined;
}

function unpacked(payload: Payload): Payload {
  if (!payload.data || encodingOf(payload) !== PACKED) return payload;
  return { metadata: { encoding: Buffer.from('json/plain') }, data: brotliDecompressSync(payload.data) };
}

function encodingOf({ metadata }: Payload): string {
  return Buffer.from(metadata?.encoding ?? []).toString();
}

interface Server {
  readonly address: string;
  readonly namespace: string;
  readonly apiKey: string | undefined;
  readonly tls: TLSConfig | boolean;
}

/** As in the SDK, an API key or a certificate turns TLS on. */
export function serverOf({ address, namespace }: ServerOptions): Server {
  const { TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS = '', TEMPORAL_TLS_SERVER_NAME } = process.env;
  if (!ADDRESS.test(address))
    throw new InputError(`"${address}" is not an address.`, 'Write HOST:PORT, as in localhost:7233.');
  const [crt, key, serverRootCACertificate] = ['CLIENT_CERT', 'CLIENT_KEY', 'SERVER_CA_CERT'].map(certificate);
  if (!crt !== !key) throw new InputError('A client certificate and its key go together.', 'Set both, or neither.');
  if (!/^(true|false|1|0|)$/i.test(TEMPORAL_TLS)) throw new InputError('TEMPORAL_TLS must be true or false.');
  const isImplied = Boolean(TEMPORAL_API_KEY || crt || serverRootCACertificate || TEMPORAL_TLS_SERVER_NAME);
  const serverNameOverride = TEMPORAL_TLS_SERVER_NAME || undefined;
  const tls = { serverRootCACertificate, serverNameOverride, clientCertPair: crt && key && { crt, key } };
  return {
    address,
    namespace: namespace ?? (TEMPORAL_NAMESPACE || 'default'),
    apiKey: TEMPORAL_API_KEY || undefined,
    tls: (TEMPORAL_TLS === '' ? isImplied : /^(true|1)$/i.test(TEMPORAL_TLS)) && tls,
  };
}

export function notServed({ address, namespace }: Server, error: unknown): InputError {
  const cause = error instanceof Error && error.cause ? [messageOf(error.cause)] : [];
  return new InputError({
    kind: 'temporal',
    message: `Temporal at ${address} does not serve the namespace ${namespace}.`,
    sources: [],
    details: [messageOf(error), ...cause],
    hint: 'Check the address, --namespace, TEMPORAL_API_KEY and the TEMPORAL_TLS variables.',
  });
}

function certificate(part: string): Buffer | undefined {
  const [data, path] = ['DATA', 'PATH'].map((form) => process.env[`TEMPORAL_TLS_${part}_${form}`]);
  try {
    return data ? Buffer.from(data) : path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new InputError(`TEMPORAL_TLS_${part}_PATH cannot be read: ${messageOf(error)}.`);
  }
}
