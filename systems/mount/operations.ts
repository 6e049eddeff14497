import { filterEntries } from '../../core/collections.ts';
import type { Call } from '../../core/definition.ts';
import { isObject } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { textIn } from '../shared/edits/goals.ts';
import { detailIn, type Live } from '../shared/edits/kind.ts';
import { optionsIn, swapIn, type Volume } from './fstab.ts';
import { isBind, optionsFor, remounting, runningSwitches, SWITCH_FIELDS } from './options.ts';

export const FSTAB = '/etc/fstab';

/** What the observer saw at a mount point. */
export interface Running {
  readonly volume: Volume | undefined;
  /** Its device is the one that the goal names, however that is spelt. */
  readonly isWanted: boolean;
  /** The highest folder that is missing on the way to the point. */
  readonly missing: string;
}

/** As change.sh takes it. For `unmount`, the volume is what undo mounts again. */
interface Operation extends Volume {
  readonly verb: 'unmount' | 'tidy' | 'mount' | 'remount';
  readonly point: string;
  /** For `remount` the options that undo it; for `tidy` the highest folder to remove. */
  readonly extra?: string;
}

/** Has `mount` look it up in fstab, so that its options, which may hold a password, are no program's arguments. */
const LISTED: Volume = { source: '', type: '', options: '' };

export function runningIn(call: Call): Running {
  return detailIn(call).live as Running;
}

export function deviceOf(source: string): string {
  const [, tag, value] = /^(UUID|LABEL|PARTUUID|PARTLABEL)="?(.*?)"?$/.exec(source) ?? [];
  return tag ? `/dev/disk/by-${tag.toLowerCase()}/${value}` : source.startsWith('/') ? source : '';
}

/** What is inside another mount leaves before it, and comes after it. */
export const operationsFor: Live['argumentsFor'] = (calls, { removing, undoing }) => {
  const all = calls
    .toSorted((a, b) => String(a.args.name).length - String(b.args.name).length)
    .map((call) => operationsOf(call, removing));
  const isLeaving = ({ verb }: Operation): boolean => verb === 'unmount' || verb === 'tidy';
  const rows = [...all.toReversed().flat().filter(isLeaving), ...all.flat().filter((each) => !isLeaving(each))].map(
    ({ verb, point, source, type, options, extra = '' }, number) => [
      `${number}`,
      verb,
      point,
      source,
      type,
      options,
      extra,
    ],
  );
  return (undoing ? rows.reverse() : rows).flat();
};

function volumeIn({ source, type, options = 'defaults' }: Fields): Volume | undefined {
  return source ? { source: textIn(source), type: textIn(type), options: textIn(options) } : undefined;
}

function operationsOf(call: Call, removing: boolean): Operation[] {
  const { args, before } = call;
  if (args.live === false && args.mounted === undefined) return [];
  const { volume, isWanted } = runningIn(call);
  const swap = swapIn(String(args.name));
  const point = swap === undefined ? String(args.name) : deviceOf(swap);
  const [old, next] = [volumeIn(before), volumeIn({ ...before, ...args })];
  const by = (entry: Volume | undefined): Volume | undefined =>
    entry && args.path === FSTAB && !swap ? LISTED : entry;
  const leave: Operation[] = volume ? [{ ...(by(old) ?? volume), verb: 'unmount', point }] : [];
  if (removing || !(args.mounted ?? volume)) {
    return [...leave, ...(args.made ? [{ verb: 'tidy' as const, point, ...LISTED, extra: textIn(args.made) }] : [])];
  }
  const isReplaced = old && next && !isWanted && (old.source !== next.source || old.type !== next.type);
  if (volume && !isReplaced) return swap ? [] : remount(call, volume, old, next);
  const coming = by(next) ?? (isObject(args.transient) ? volumeIn(args.transient) : undefined);
  if (!coming) throw new Error(`nothing says what to mount at ${point}`);
  return [...leave, { verb: 'mount', point, ...coming }];
}

function remount({ args, before }: Call, volume: Volume, old?: Volume, next?: Volume): Operation[] {
  const asked = filterEntries(args, (field, value) => SWITCH_FIELDS.includes(field) && value !== null);
  const isNew = next !== undefined && next.options !== (old?.options ?? 'defaults');
  if (!isNew && Object.entries(asked).every(([field, value]) => before[field] === value)) return [];
  // With `bind`, only this mount changes, and not the file system, which may be mounted elsewhere too.
  const isAlone = isBind(next ?? old) || (!isNew && !(before.read_only && asked.read_only === false));
  const scope = isAlone ? ['bind'] : [];
  const now = isAlone ? optionsFor(runningSwitches(volume.options)) : optionsIn(volume.options);
  const base = isNew ? optionsIn(next.options) : optionsFor(runningSwitches(volume.options));
  const wanted = [...base, ...optionsFor(asked)];
  const options = remounting(isNew ? optionsIn(old?.options ?? '') : [], [...scope, ...wanted]);
  const extra = remounting(wanted, [...scope, ...now]);
  return [{ ...volume, verb: 'remount', point: String(args.name), options, extra }];
}
