import { type Style, styleFor } from './style.ts';
import { atMost } from './text.ts';

/** How a report is drawn. */
export interface Look {
  readonly style: Style;
  /** `-v`: nothing is shortened. */
  readonly verbose: boolean;
}

export function lookFor(stream: NodeJS.WriteStream, flags: { readonly verbose?: number }): Look {
  return { style: styleFor(stream), verbose: (flags.verbose ?? 0) > 0 };
}

export function shortened(lines: readonly string[], limit: number, { style, verbose }: Look): string[] {
  return verbose ? [...lines] : atMost(lines, limit, (left) => style.dim(`… and ${left} more; -v shows all`));
}
