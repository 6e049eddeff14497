import { digestOf } from '../../core/contents.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { isPinned } from './request.ts';

/**
 * What `content` is once a download is right. With a SHA-256 that is the digest. Otherwise it is a name for the
 * request, which the observer gives in the digest's place to a file that answers it.
 */
export function expectedOf({ url, checksum }: Fields): Json {
  if (typeof checksum !== 'string') return null;
  if (isPinned(checksum)) return checksum.replace('sha256:', '').replace(':', '-');
  return `url-${digestOf(`${String(url)} ${checksum}`).slice(0, 32)}`;
}
