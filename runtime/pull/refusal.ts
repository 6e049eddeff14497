import { InputError } from '../../core/diagnostics.ts';

/** A bundle that the host will not apply. Its problem's `kind` says why. */
export class Refusal extends InputError {
  constructor(kind: string, message: string, hint?: string) {
    super({ kind, message, sources: [], ...(hint && { hint }) });
  }
}
