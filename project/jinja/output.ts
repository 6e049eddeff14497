import type { Scalar } from '../values.ts';
import { allowText, LIMITS, nested, spend } from './meter.ts';
import { Bytes } from './python/bytes.ts';
import { str } from './python/print.ts';
import { defined, isMapping, OMIT, orUndefined, type Py, Tuple, Undefined } from './python/types.ts';

/** What a body writes. As in Ansible, None is left out, and a value that stands alone keeps its type. */
export class Output {
  private first: Py = null;
  private text: string | undefined;
  /** Captured text with an undefined part is undefined as a whole, and fails only where it is used. */
  private undefinedPart: Undefined | undefined;

  /** `isTop`: it is a template's own output, and not one that a macro or a `set` captures. */
  constructor(readonly isTop = false) {}

  write(value: Py): void {
    if (value === null || this.undefinedPart) return;
    if (this.first === null) this.first = value;
    else if (this.isTop) this.append(value);
    else {
      const failure = orUndefined(() => this.append(value));
      if (failure instanceof Undefined) this.undefinedPart = failure;
    }
  }

  private append(value: Py): null {
    const before = this.text ?? printed(this.first);
    const part = printed(value);
    this.text = before + part;
    spend(1 + (part.length >> 5));
    if (this.text.length > LIMITS.characters) allowText(this.text.length);
    return null;
  }

  get value(): Py {
    return this.undefinedPart ?? this.text ?? this.first;
  }
}

export function printed(value: Py): string {
  if (value instanceof Bytes) return value.decode('utf-8');
  return typeof value === 'string' ? value : value === OMIT ? '' : str(finalized(value));
}

/** As a value leaves a template: tuples are lists, `omit` is dropped, and nothing in it may be undefined. */
function finalized(value: Py): Py {
  spend();
  if (value instanceof Tuple && value.fields) return value;
  if (Array.isArray(value)) return nested(() => value.filter((item) => item !== OMIT).map(finalized));
  if (!isMapping(value)) return defined(value);
  const kept = [...value].filter(([, item]) => item !== OMIT);
  return nested(() => new Map(kept.map(([key, item]): [Scalar, Py] => [key, finalized(item)])));
}
