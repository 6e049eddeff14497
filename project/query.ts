import { checkQuery } from '../core/compile/index.ts';
import { elementsOf } from '../core/conditions.ts';
import { InputError } from '../core/diagnostics.ts';
import type { Site } from '../core/site.ts';
import type { Systems } from '../core/system.ts';
import { createScope, RenderError, type ScopeOptions } from './scope/index.ts';
import { queryNamed } from './scope/queries.ts';
import { toJson, Unsafe } from './values.ts';

/** A query from the command line. It sees the variables that a template's `query()` does. */
export function queryFor(
  text: string,
  systems: Systems,
  scopeOf: (host: string) => ScopeOptions,
): ReturnType<Site['query']> {
  const source = { file: 'the query', line: 1, text };
  const faults = queryNamed(text, systems) ? [] : checkQuery(text, { systems });
  if (faults.length > 0) throw new InputError(faults.map((fault) => ({ ...fault, sources: [source] })));
  return (host, outlook) => {
    try {
      const scope = createScope({ ...scopeOf(host), outlook, masksState: true, listsOutputsOf: text }).withItem(
        new Unsafe(text),
      );
      return elementsOf(toJson(scope.evaluate('query(item)', source).value ?? null));
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      throw new InputError(error.problems.map((problem) => ({ ...problem, sources: [source] })));
    }
  };
}
