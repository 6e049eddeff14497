import { elementsOf } from '../../core/conditions.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import { canonicalPath } from '../file/path.ts';

// Neither server's syntax can quote every text. What is allowed here means the same to both, and is only ever a value.

const SITE = /^[A-Za-z0-9][\w.-]{0,199}$/;
const HOST_NAME = /^(?=.{1,253}$)(\*\.)?[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_][a-z0-9_-]*)*$/;
const UPSTREAM = /^(?:http:\/\/)?(\w[\w.-]*|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?((?:\/[\w.~-]+)*)\/?$/;
/** Variables to both, wildcards to Apache, and what would end a quoted word. */
const UNQUOTABLE = /[$*?["\\\p{Cc}]/u;

export function normalize({ key, fields }: Declared): Declared {
  if (!SITE.test(key)) {
    const hint = 'It names a file, so use letters, digits and _ . - only. Host names go in `names`.';
    throw new GoalError(`${JSON.stringify(key)} cannot name a site.`, { hint });
  }
  const { names, root, upstream } = fields;
  return {
    key,
    fields: {
      ...fields,
      ...(Array.isArray(names) && { names: [...new Set(elementsOf(names).map((name) => hostName(String(name))))] }),
      ...(typeof root === 'string' && { root: folder(root) }),
      ...(typeof upstream === 'string' && { upstream: address(upstream) }),
    },
  };
}

function hostName(name: string): string {
  if (HOST_NAME.test(name.toLowerCase())) return name.toLowerCase();
  const hint = 'Give one name in each element, in ASCII, with no scheme or port. It may start with "*.".';
  throw new GoalError(`${JSON.stringify(name)} is not a host name.`, { field: 'names', hint });
}

function folder(root: string): string {
  const [character] = UNQUOTABLE.exec(root) ?? [];
  if (character === undefined) return canonicalPath(root, 'root');
  throw new GoalError(`\`root\` holds ${JSON.stringify(character)}, which a web server would not take as text.`, {
    field: 'root',
    hint: 'Rename the folder, or give a link to it.',
  });
}

function address(upstream: string): string {
  const [, host, port = '80', path] = UPSTREAM.exec(upstream) ?? [];
  if (host !== undefined && Number(port) >= 1 && Number(port) <= 65535) return `http://${host}:${Number(port)}${path}`;
  throw new GoalError(`${JSON.stringify(upstream)} is not the address of an HTTP server.`, {
    field: 'upstream',
    hint: 'Write HOST:PORT or http://HOST:PORT/PATH. TLS, credentials and queries are not supported.',
  });
}
