import type { ObserveRequest } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import type { Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import type { Live } from '../shared/edits/kind.ts';
import { sectionsOf, settingsOf, wordsOf } from '../shared/output.ts';
import changeText from './change.sh';
import { parseEntry, swapIn, unescaped, type Volume } from './fstab.ts';
import observeText from './observe.sh';
import { deviceOf, operationsFor, type Running } from './operations.ts';
import { isBind, runningSwitches } from './options.ts';
import tableText from './table.sh';

function wantedDevice(request: ObserveRequest, key: string): string {
  return deviceOf(swapIn(key) ?? textIn(request.wanted(key)?.source));
}

export const running: Live = {
  look: (request) => ({
    text: `${tableText}\n${observeText}`,
    args: request.keys.flatMap((key) => [key.startsWith('/') ? key : '', wantedDevice(request, key)]),
  }),

  describe(printed, request) {
    const section = sectionsOf(Buffer.from(printed));
    // Of several on one point, the last is on top.
    const mounts = new Map(
      section('mounts')
        .flatMap((line) => parseEntry(line) ?? [])
        .map((entry) => [entry.point, entry]),
    );
    const swaps = new Set(section('swaps').map((line) => unescaped(wordsOf(line)[0] ?? '')));
    const numbers = new Map(request.keys.map((key, number) => [key, `${number}`]));
    return (part, found) => {
      const { key, inputs } = part;
      const seen = settingsOf(section(numbers.get(key) ?? ''));
      const device = seen.get('device');
      const swap = swapIn(key) && (device || wantedDevice(request, key));
      const active = swap && swaps.has(swap) ? { source: swap, type: 'swap', options: 'sw' } : undefined;
      const volume = swap ? active : mounts.get(seen.get('real') ?? key);
      const live: Running = { volume, isWanted: volume?.source === device, missing: seen.get('missing') ?? '' };
      if (request.wanted(key)?.mounted === true) mindWhatIsThere(part, found, volume, device);
      const isThere = found ?? (inputs.live === false ? undefined : (volume ?? inputs.nominal));
      const switches = volume && !swap ? runningSwitches(volume.options) : {};
      return { fields: isThere ? { ...found, mounted: volume !== undefined, ...switches } : undefined, live };
    };
  },

  changing: `${tableText}\n${changeText}`,
  argumentsFor: operationsFor,
};

/** Only what the entry itself stands for is ever unmounted to make way. */
function mindWhatIsThere({ aim, inputs }: Part, found: Fields | undefined, volume?: Volume, device?: string): void {
  if (!volume && !found && !aim && !inputs.transient)
    throw new Error('it is not in fstab, so it needs a `source` and a `type`');
  const wanted = { ...found, ...aim };
  const isReplaced = found && (found.source !== wanted.source || found.type !== wanted.type);
  if (!volume || !wanted.type || isReplaced || inputs.memory || isBind({ options: textIn(wanted.options) })) return;
  // The table may name any device of a btrfs, and the root by an alias.
  const isOtherDevice = device !== undefined && device !== volume.source && /^\/dev\/(?!root$)/.test(volume.source);
  const isOtherType = volume.type !== 'autofs' && (volume.type === 'tmpfs') !== (wanted.type === 'tmpfs');
  if ((isOtherDevice && volume.type !== 'btrfs') || isOtherType) {
    throw new Error(`something else is mounted there: ${volume.source}, of type ${volume.type}. Unmount that first`);
  }
}
