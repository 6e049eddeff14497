import { elementsOf } from '../../core/conditions.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { Script } from '../../core/script.ts';
import probesText from './probes.sh';

/** The keys that say what a check is, each with those that only go with it. */
export const KINDS: Readonly<Record<string, readonly string[]>> = {
  run: ['env', 'cwd'],
  port: ['host', 'open'],
  http: ['status', 'contains', 'headers', 'validate_certs'],
};

const SECONDS_FOR_AN_ATTEMPT = 10;

/** The script of a ready-made check, from its parts. */
export function probeOf(parts: JsonObject): Script {
  const { port, host = 'localhost', open = true } = parts;
  const [name, args] =
    port === undefined ? ['http', httpArguments(parts)] : ['port', [host, port, open ? 'open' : 'closed']];
  return { text: `${probesText}\ncheck_${name} "$@"`, args: args.map(String), timeout: SECONDS_FOR_AN_ATTEMPT };
}

function httpArguments({ http, status, contains = '', headers, validate_certs = true }: JsonObject): string[] {
  const url = new URL(String(http));
  const secure = url.protocol === 'http:' ? 'no' : validate_certs ? 'verified' : 'any';
  const own = Object.entries(isObject(headers) ? headers : {}).map(([name, value]) => `${name}: ${value}`);
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const settings = [
    ...['silent', 'show-error', 'include', 'globoff', 'noproxy = "*"', `url = ${quoted(url.href)}`],
    ...(secure === 'any' ? ['insecure'] : []),
    ...own.map((header) => `header = ${quoted(header)}`),
  ];
  // HTTP/1.0 has the body come in one piece, and the server hang up after it.
  const host = own.some((header) => /^host:/i.test(header)) ? [] : [`Host: ${url.host}`];
  const request = [`GET ${url.pathname}${url.search} HTTP/1.0`, ...host, ...own, '', ''].join('\r\n');
  return [
    ...[url.href, url.hostname.replace(/^\[|\]$/g, ''), url.port || (secure === 'no' ? '80' : '443'), secure],
    ...[own.length === 0 && !url.search ? 'yes' : 'no', settings.join('\n'), request],
    ...[status === undefined ? '^[23]' : `^(${elementsOf(status).join('|')})$`, String(contains)],
  ];
}

/** What is wrong with the URL of a check, if anything. */
export function faultOfUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return 'is not a URL that begins with http:// or https://';
  return url.username || url.password ? 'holds credentials: send them in "headers"' : undefined;
}
