import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../core/contents.ts';
import { isObject, parsed } from '../../core/json.ts';
import type { Host } from '../intent.ts';
import { Checkout, type Stamp, whoAmI } from '../stamp.ts';
import type { Header } from './envelope.ts';
import { Refusal } from './refusal.ts';
import { writeAtomically } from './write.ts';

const MEMORY_FORMAT = 1;
const MOST_AHEAD_MS = 24 * 3600 * 1000;

export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

/** The newest bundle of one project that a host has accepted, kept in its state folder. */
export class Memory {
  private readonly path: string;

  constructor(
    stateDir: string,
    private readonly header: Header,
    /** Tells it from another bundle of the same millisecond. */
    private readonly digest: string,
  ) {
    this.path = join(stateDir, `pulled-${digestOf(header.project).slice(0, 16)}`);
  }

  refuseIfOlder(): void {
    const { serial } = this.header;
    // Once accepted, a bundle from a wrong clock would shut out every other until its day came.
    if (serial > Date.now() + MOST_AHEAD_MS)
      throw new Refusal(
        'from_the_future',
        `The bundle was made at ${timeOf(serial)}, more than a day from now.`,
        "Set this host's clock, or that of the machine which bundles.",
      );
    const { serial: newest, digest = this.digest } = this.newest();
    if (serial > newest || (serial === newest && digest === this.digest)) return;
    const had = serial === newest ? 'another of the same instant' : `one of ${timeOf(newest)}`;
    const message = `The bundle was made at ${timeOf(serial)}, and this host has had ${had}.`;
    throw new Refusal('older_bundle', message, 'To go back, bundle the earlier commit again.');
  }

  /** Only under the state folder's lock. */
  remember(): void {
    const { project, serial } = this.header;
    const memory = { format: MEMORY_FORMAT, project, serial, digest: this.digest };
    if (serial > this.newest().serial) writeAtomically(this.path, `${JSON.stringify(memory)}\n`, 0o600);
  }

  private newest(): { serial: number; digest?: unknown } {
    if (!existsSync(this.path)) return { serial: 0 };
    const stored = parsed(readFileSync(this.path, 'utf8'));
    if (isObject(stored) && stored.format === MEMORY_FORMAT && typeof stored.serial === 'number')
      return { serial: stored.serial, digest: stored.digest };
    throw new Refusal(
      'bad_memory',
      `${this.path} is damaged, so an old bundle cannot be told from a new one.`,
      'Remove it, to accept whichever bundle comes next.',
    );
  }
}

/** Why the bundle may not change this host, if the project has been pushed to it since the bundle was made. */
export function supersession({ ledger, site }: Host, { serial }: Header): Refusal | undefined {
  const last = ledger.changed[site.owner];
  if (!last || (last.asOf ?? Date.parse(last.when)) <= serial) return undefined;
  const message = `The bundle was made at ${timeOf(serial)}, and would take back what ${last.who} changed at ${last.when}.`;
  return new Refusal('superseded', message, 'Run "ordain bundle" again, and publish it.');
}

/** Stands for the checkout that a bundle was made from. */
export class BundledCheckout extends Checkout {
  constructor(private readonly made: Stamp) {
    super('/');
  }

  override async stamp(): Promise<Stamp> {
    return {
      ...this.made,
      who: `${whoAmI()} (pull, bundled by ${this.made.who})`,
      when: `${timeOf(Date.now()).slice(0, 19)}Z`,
    };
  }

  override async includes(): Promise<boolean> {
    return true;
  }
}
