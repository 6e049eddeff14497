import type { Declared, InImage } from '../../core/definition.ts';

/** As `cannot_start`. */
export const NO_INIT = 'cannot start: no init runs in an image';

/** A service reads its files when the image boots, so it has nothing to watch for either. */
export function inImage({ fields: { running, watch: _, on_change: __, ...fields } }: Declared): InImage {
  if (running !== true) return { fields };
  const omitted = fields.enabled === true ? 'is enabled, and not started' : 'is not started, nor declared enabled';
  return { fields, omitted, idle: true };
}
