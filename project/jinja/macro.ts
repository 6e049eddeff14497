import { didYouMean } from '../../core/diagnostics.ts';
import { fail } from './errors.ts';
import { evaluate } from './evaluate.ts';
import type { Frame } from './frame.ts';
import { nested, shown } from './meter.ts';
import { type Named, orUndefined, type Py, PyObject, tuple, Undefined } from './python/types.ts';
import type { Body, MacroDefinition } from './syntax/ast.ts';

export class Macro extends PyObject {
  readonly typeName = 'macro';

  constructor(
    private readonly definition: MacroDefinition,
    private readonly home: Frame,
    private readonly capture: (body: Body, frame: Frame) => Py,
  ) {
    super();
  }

  override attribute(name: string): Py | undefined {
    if (name === 'arguments') return tuple(this.definition.params.map((param) => param.name));
    return name === 'name' ? this.definition.name : undefined;
  }

  override call(args: readonly Py[], named: Named): Py {
    return nested(() => orUndefined(() => this.capture(this.definition.body, this.bind(args, named))));
  }

  private bind(args: readonly Py[], named: Named): Frame {
    const { name, params, mentions } = this.definition;
    const frame = this.home.inner();
    const { locals } = frame;
    const rest = new Map(named);
    const take = (key: string): Py | undefined => {
      const value = rest.get(key);
      rest.delete(key);
      return value;
    };
    for (const [index, param] of params.entries()) {
      const given = index < args.length ? args[index] : take(param.name);
      const absent = (): Py => new Undefined(`The macro "${name}" was not given "${param.name}".`);
      locals.set(param.name, given !== undefined ? given : param.fallback ? evaluate(param.fallback, frame) : absent());
    }
    const takes = (special: string): boolean => mentions.has(special) && !locals.has(special);
    if (takes('caller')) locals.set('caller', take('caller') ?? new Undefined(`"${name}" was not used with "call".`));
    if (takes('varargs')) locals.set('varargs', tuple(args.slice(params.length)));
    else if (args.length > params.length) fail(`The macro "${name}" takes at most ${params.length} arguments.`);
    const [extra] = rest.keys();
    if (takes('kwargs')) locals.set('kwargs', rest);
    else if (extra !== undefined) {
      fail(`The macro "${name}" takes no further argument "${shown(extra)}".`, didYouMean(extra, locals.keys()));
    }
    return frame;
  }
}
