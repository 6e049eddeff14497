import type { Problem, Source } from '../../core/diagnostics.ts';
import { quietly } from '../findings.ts';
import { TemplateError } from '../jinja/errors.ts';
import { allFilters, requireBuiltin } from '../jinja/filters/index.ts';
import { allTests } from '../jinja/predicates.ts';
import type { Expression, Statement } from '../jinja/syntax/ast.ts';
import { FILE_DIALECT, INLINE_DIALECT, isTemplate, parseTemplate } from '../jinja/syntax/index.ts';
import { shownPath } from '../paths.ts';
import type { Role } from '../roles/model.ts';
import { Lines, readText } from '../text.ts';

/** Rendering meets it only if it gets that far. */
export interface Fault {
  readonly problem: Problem;
  /** It stands in a branch or a file that may never be rendered. */
  readonly isConditional: boolean;
}

/** The filters and tests that there are not. */
export function strangersInFile(path: string): Fault[] {
  const file = shownPath(path);
  const text = quietly(() => readText(file)) ?? '';
  const lines = new Lines(text, file);
  return strangersIn(text, FILE_DIALECT, (line) => lines.line(line), false);
}

export function strangersInGoals({ goals }: Role): Fault[] {
  return goals.flatMap(({ key, state, when }) => {
    const values = state.template ? [state] : state.fields.filter(({ field }) => !field.script);
    return [key, ...values.flatMap(({ written }) => written.leaves())].flatMap((leaf) =>
      typeof leaf.value === 'string' && isTemplate(leaf.value)
        ? strangersIn(leaf.value, INLINE_DIALECT, (line) => leaf.sourceOfLine(line), when.length > 0)
        : [],
    );
  });
}

function strangersIn(
  text: string,
  dialect: typeof FILE_DIALECT,
  locate: (line: number) => Source,
  isInBranch: boolean,
): Fault[] {
  const found: Fault[] = [];
  const check = (type: 'filter' | 'test', name: string, line: number, isConditional: boolean): void => {
    try {
      requireBuiltin(type, type === 'filter' ? allFilters() : allTests(), name);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      const { kind, message, hint } = error;
      found.push({ problem: { kind, message, hint, sources: [locate(line)] }, isConditional });
    }
  };
  // A list that grows as it is read, since an expression may be deeper than the stack.
  const parts: [unknown, boolean][] = [[bodyOf(text, dialect), isInBranch]];
  for (const [part, isConditional] of parts) {
    if (typeof part !== 'object' || part === null) continue;
    const node = part as Expression | Statement;
    if (node.type === 'constant') continue;
    if (node.type === 'filter' || node.type === 'test') check(node.type, node.name, node.line, isConditional);
    if (node.type === 'capture') for (const { name } of node.filters) check('filter', name, node.line, isConditional);
    const branches = ['if', 'conditional', 'and', 'or', 'macro'].includes(node.type);
    for (const inner of Object.values(part)) parts.push([inner, isConditional || branches]);
  }
  return found;
}

/** Faults of syntax are reported elsewhere. */
function bodyOf(text: string, dialect: typeof FILE_DIALECT): readonly Statement[] {
  try {
    return parseTemplate(text, dialect).body;
  } catch (error) {
    if (error instanceof TemplateError) return [];
    throw error;
  }
}
