import { Unobserved } from '../../core/state.ts';
import { TemplateError } from '../jinja/errors.ts';

/** A text in pieces, of which `null` may be anything. */
export type Shape = readonly (string | null)[];

export const ANY_TEXT: readonly Shape[] = [[null]];
export const REFUSAL = 'not_bundleable';

const MOST_SHAPES = 256;

/** Facts that many hosts share, so that what they choose is no one host's. */
const PLATFORM = /^(?:os_family|distribution\w*|system|architecture|machine|\w+_mgr|virtualization_\w+|lsb)$/;
/** Facts by which a role tells one host from another. */
const IDENTITY = /^(?:hostname|static_hostname|nodename|fqdn|machine_id)$/;

/** A value that only the host can decide. It is thrown where it is read. */
export class Undecided extends Unobserved {
  constructor(
    /** The names of the facts that it hangs on, and words for all else. */
    readonly causes: readonly string[],
    /** What it may be as text. */
    readonly shapes: readonly Shape[] = ANY_TEXT,
  ) {
    super([]);
  }

  static of(parts: readonly unknown[], shapes?: readonly Shape[]): Undecided {
    const causes = parts.flatMap((part) => (part instanceof Undecided ? part.causes : []));
    return new Undecided([...new Set(causes)], shapes);
  }

  get byPlatform(): boolean {
    return this.causes.every((cause) => PLATFORM.test(cause));
  }

  get byIdentity(): boolean {
    return this.causes.some((cause) => IDENTITY.test(cause));
  }

  /** For messages. */
  get reason(): string {
    const named = this.causes.map((cause) => (cause.includes(' ') ? cause : `the fact "${cause}"`));
    return named.join(' and ') || 'the host';
  }
}

/** Every way to put one shape of each part after the other. */
export function joined(parts: readonly (readonly Shape[])[]): readonly Shape[] {
  let shapes: Shape[] = [[]];
  for (const part of parts) {
    if (shapes.length * Math.max(part.length, shapes[0]?.length ?? 0) > MOST_SHAPES) return ANY_TEXT;
    shapes = shapes.flatMap((start) => part.map((end) => [...start, ...end]));
  }
  return shapes;
}

export function exactText(shape: Shape): string | undefined {
  return shape.includes(null) ? undefined : shape.join('');
}

/** Its groups are what stands for each `null`, which holds no slash. */
export function patternOf(shape: Shape): RegExp {
  const pieces = shape.map((piece) => piece?.replace(/\W/g, '\\$&') ?? '([^/]*)');
  return new RegExp(`^${pieces.join('').replace(/(\(\[\^\/\]\*\))+/g, '$1')}$`);
}

export function refuse(message: string, hint?: string): never {
  throw new TemplateError(message, REFUSAL, hint);
}
