import type { Problem } from '../../core/diagnostics.ts';
import type { Conceal } from './definitions.ts';
import type { Problems } from './faults.ts';
import type { Graph } from './graph.ts';

/** What the reader of one inventory source works with. */
export interface Reading {
  readonly file: string;
  /** The file is a vault, so nothing in it may be quoted. */
  readonly secret: boolean;
  readonly conceal: Conceal;
  readonly graph: Graph;
  readonly problems: Problems;
  readonly warnings: Problem[];
}
