import { readdirSync } from 'node:fs';
import type { Verification } from '../../index.ts';
import { localHost } from '../support/local-host.ts';

const OBSERVE = `cd "@/boxes"; sep=''; printf '{'
for name in *; do
  [ -f "$name" ] || continue
  read -r size open <"$name"
  printf '%s"%s": {"size": %s, "open": %s}' "$sep" "$name" "$size" "$open"; sep=,
done; echo '}'`;

const name = { type: 'string' };
const size = { type: 'integer', minimum: 1 };
const about = (fields: object): object => ({ box: { $name: fields } });
export const put = (text: string, key = '$name'): string => `echo "${text}" >"@/boxes/${key}"`;

const ACTIONS = {
  create: {
    params: { name, size },
    pre: about({ exists: false }),
    post: about({ size: '$size', open: false }),
    run: put('$size false'),
  },
  resize: {
    params: { name, size },
    pre: about({ exists: true }),
    post: about({ size: '$size' }),
    run: put('$size $before_open'),
  },
  open: { params: { name }, pre: about({ open: false }), post: about({ open: true }), run: put('$before_size true') },
  close: { params: { name }, pre: about({ open: true }), post: about({ open: false }), run: put('$before_size false') },
  remove: { params: { name }, pre: about({ open: false }), post: about({ exists: false }), run: 'rm "@/boxes/$name"' },
};

export interface Changes {
  /** Laid over the sound actions; `null` takes one out. */
  readonly actions?: Readonly<Record<string, object | null>>;
  readonly observe?: (sound: string) => string;
  readonly more?: object;
}

/** A sound system of boxes, each a file that holds its size and whether it is open, with these changes. */
function boxSystem({ actions = {}, observe = (sound) => sound, more }: Changes = {}): object {
  const sound: Readonly<Record<string, object>> = ACTIONS;
  const names = [...new Set([...Object.keys(sound), ...Object.keys(actions)])].filter((each) => actions[each] !== null);
  return {
    system: 'box',
    state: { properties: { size, open: { type: 'boolean' } } },
    observe: observe(OBSERVE),
    actions: Object.fromEntries(names.map((each) => [each, { ...sound[each], ...actions[each] }])),
    ...more,
  };
}

/** This machine, with that system and one box of its own. */
export function boxes(changes?: Changes) {
  const host = localHost({ 'systems/box.yaml': boxSystem(changes), 'boxes/own': '7 false\n' });
  const held = (): Record<string, string> =>
    Object.fromEntries(
      readdirSync(host.folder.path('boxes')).map((box) => [box, host.folder.read(`boxes/${box}`).trim()]),
    );
  const verify = (...flags: string[]): ReturnType<typeof host.json> & Verification =>
    host.change('verify', 'systems/box.yaml', ...flags);
  return { ...host, held, verify };
}
