import { Unobserved } from '../../core/state.ts';
import type { Context } from '../roles/model.ts';
import { isLiteral, Rendering } from '../roles/rendering.ts';
import type { Scope } from '../scope/index.ts';
import { isDict, isValueList, Secret, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { HOST_STATE } from './outcomes.ts';
import type { TemplateSurveyor } from './surveyor.ts';
import { Undecided } from './undecided.ts';

/** Gives a placeholder for each string that hangs on the host, and renders the others. */
export class Lenient extends Rendering {
  constructor(
    scope: Scope,
    context: Context,
    protected readonly surveyor: TemplateSurveyor,
  ) {
    super(scope, context);
  }

  override render(written: Written): Written | undefined {
    return this.orPlaceholder(written, () => super.render(written));
  }

  override evaluate(written: Written): Written | undefined {
    return this.orPlaceholder(written, () => super.evaluate(written));
  }

  override capture(written: Written, following?: readonly string[]): Value | undefined {
    try {
      return super.capture(written, following);
    } catch (error) {
      if (error instanceof Unobserved) return this.render(written)?.value;
      throw error;
    }
  }

  private orPlaceholder(written: Written, render: () => Written | undefined): Written | undefined {
    this.surveyor.last = new Undecided([HOST_STATE]);
    try {
      return render();
    } catch (error) {
      if (!(error instanceof Unobserved)) throw error;
      return written.holding(this.surveyor.placeholder(this.surveyor.last));
    }
  }
}

/** For a `for_each`: a secret or a template within an element is read only if a goal reads it. */
export class Sparing extends Lenient {
  private readonly waiting = new WeakSet<Secret>();

  /** Whether it holds a secret that has been read already. */
  hasSpent(value: Value): boolean {
    if (value instanceof Secret) return !this.waiting.has(value) && !this.surveyor.behind(value);
    return (isDict(value) || isValueList(value)) && [...value.values()].some((part) => this.hasSpent(part));
  }

  protected override capturePart(written: Written, following: readonly string[]): Value | undefined {
    const { value } = written;
    if (isDict(value) || isValueList(value) || isLiteral(value)) return this.capture(written, following);
    const later = new Secret(
      () => new Lenient(this.scope, this.context, this.surveyor).capture(written, following) ?? null,
    );
    this.waiting.add(later);
    return later;
  }
}
