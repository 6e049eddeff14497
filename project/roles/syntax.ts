import type { Source } from '../../core/diagnostics.ts';
import { InputError } from '../../core/diagnostics.ts';
import { checked, checkSpelling } from '../checked.ts';
import { Findings } from '../findings.ts';
import { TemplateError, TemplateSyntaxError } from '../jinja/errors.ts';
import {
  FILE_DIALECT,
  INLINE_DIALECT,
  isBraced,
  isTemplate,
  parseLoneExpression,
  parseTemplate,
} from '../jinja/syntax/index.ts';
import { shownPath } from '../paths.ts';
import { Lines, readText } from '../text.ts';
import { isValueList } from '../values.ts';
import type { Written } from '../written.ts';

/** The syntax of every template in a value, whether or not a host will render it. */
export function checkTemplates(written: Written): void {
  const findings = new Findings();
  for (const leaf of written.leaves()) {
    const { value } = leaf;
    if (typeof value !== 'string' || !isTemplate(value)) continue;
    findings.attempt(() =>
      parsing(
        () => parseTemplate(value, INLINE_DIALECT),
        (line) => leaf.sourceOfLine(line),
      ),
    );
  }
  findings.refuse();
}

/** A value that templates will see as a variable. */
export function checkVariable(written: Written, findings: Findings): void {
  findings.attempt(() => checkTemplates(written));
  findings.attempt(() => checkSpelling(written));
}

export function checkExpression(written: Written, schema: object, name: string): void {
  const { value } = written;
  if (typeof value === 'string' && !isBraced(value))
    parsing(
      () => parseLoneExpression(value),
      () => written.source(),
    );
  else if (typeof value === 'string' || isValueList(value)) checkTemplates(written);
  else checked(written, schema, name);
}

export function checkTemplateFile(path: string): void {
  const file = shownPath(path);
  const text = readText(file);
  parsing(
    () => parseTemplate(text, FILE_DIALECT),
    (line) => new Lines(text, file).line(line),
  );
}

function parsing(parse: () => unknown, locate: (line: number) => Source): void {
  try {
    parse();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { kind, message, hint } = error;
    throw new InputError({
      kind,
      message,
      hint,
      sources: [locate(error instanceof TemplateSyntaxError ? error.line : 1)],
    });
  }
}
