import { createHash } from 'node:crypto';

/** Bytes that a goal wants on a host: held in memory, or in a file of the controller that is streamed. */
export type Content = { readonly bytes: Uint8Array } | { readonly path: string; readonly size: number };

/** Contents by their digest, which is what state, goals and plans hold in their place. */
export type Contents = Map<string, Content>;

/** SHA-256 in hex, as `sha256sum` prints it. */
export function digestOf(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}
