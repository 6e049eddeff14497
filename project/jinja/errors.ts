import type { Source } from '../../core/diagnostics.ts';

/** Where a template's text was written: the source of one of its lines. */
export type Origin = (line: number) => Source;

export interface Place {
  readonly origin: Origin;
  readonly line: number;
}

/** A fault in a template, or in the data that it was given. Values enter its message only through `shown`. */
export class TemplateError extends Error {
  /** The innermost first, then each template that led there. */
  places: readonly Place[] = [];

  constructor(
    message: string,
    readonly kind = 'template_error',
    readonly hint?: string,
  ) {
    super(message);
  }
}

export class TemplateSyntaxError extends TemplateError {
  constructor(
    message: string,
    readonly line: number,
    hint?: string,
  ) {
    super(message, 'template_syntax', hint);
  }
}

export function fail(message: string, hint?: string): never {
  throw new TemplateError(message, 'template_error', hint);
}

export function unsupported(what: string, hint?: string): never {
  throw new TemplateError(`${what} is not supported.`, 'template_unsupported', hint);
}

/** Each template on the way is named once, at the line that is nearest to the fault. */
export function passingThrough(places: readonly Place[], origin: Origin, line: number): readonly Place[] {
  return places.some((place) => place.origin === origin) ? places : [...places, { origin, line }];
}
