import { expect } from 'vitest';
import type { Files, Run, Scratch } from '../support/cli.ts';

/** Each lamp is a file that holds its watts. */
export const OBSERVE_LAMPS = `c=; printf '{'; for p do [ -f "$p" ] || continue; printf '%s"%s": {"watts": %s}' "$c" "$p" "$(cat "$p")"; c=,; done; printf '}'`;

export const LAMP_STATE = { properties: { watts: { type: 'integer' } } };

export const SET_WATTS = {
  params: { name: { type: 'string' }, watts: { type: 'integer' } },
  pre: { lamp: { $name: { exists: true } } },
  post: { lamp: { $name: { watts: '$watts' } } },
};

export const WRITE_WATTS = 'echo "$watts" >"$name"';

/** A lamp of 40 watts in the file `desk`, and a role that wants 60. */
export function deskLamp(folder: Scratch, files: Files): Scratch {
  const role = { name: 'light', state: { lamp: { [folder.path('desk')]: { watts: 60 } } } };
  return folder.write({ desk: '40\n', 'role.yaml': role, ...files });
}

export function expectRun(folder: Scratch, args: readonly string[], code: number): Run {
  const run = folder.run(args);
  expect(run.code, run.text).toBe(code);
  return run;
}
