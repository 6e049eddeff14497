import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Where Ordain's package lies. The built files and this one are each one folder below it. */
export function packageRoot(): string {
  return resolve(fileURLToPath(new URL('..', import.meta.url)));
}
