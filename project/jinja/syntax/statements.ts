import { didYouMean } from '../../../core/diagnostics.ts';
import { TemplateSyntaxError } from '../errors.ts';
import { shown } from '../meter.ts';
import type { Application, Body, Expression, MacroDefinition, Program, Statement, StatementOf, Target } from './ast.ts';
import { CONSTANTS, parseExpression, parseFilter, parseItems, parseOr, parseTuple } from './expressions.ts';
import type { Tokens } from './tokens.ts';

interface OpenTag {
  readonly name: string;
  readonly line: number;
}

const TAGS = 'if for set with filter macro call block extends include import from print do break continue raw'.split(
  ' ',
);

export function parseProgram(tokens: Tokens): Program {
  const parser = new StatementParser(tokens);
  return { body: parser.statements(), blocks: parser.blocks };
}

class StatementParser {
  readonly blocks = new Map<string, StatementOf<'block'>>();
  private inLoop = false;

  constructor(private readonly tokens: Tokens) {}

  /** Stops at the name of a tag among `enders`. */
  statements(open?: OpenTag, enders: readonly string[] = []): Body {
    const { tokens } = this;
    const body: Statement[] = [];
    for (;;) {
      const { type, text, line } = tokens.next();
      if (type === 'end') {
        if (!open) return body;
        throw new TemplateSyntaxError(`This "${open.name}" is never closed with "end${open.name}".`, open.line);
      }
      if (type === 'text') {
        body.push({ type, text, line });
        continue;
      }
      if (type === 'print') body.push({ type, value: parseTuple(tokens), line });
      else if (enders.some((name) => tokens.at(name))) return body;
      else {
        const tag = { name: tokens.name(), line };
        body.push(tokens.nested(() => this.statement(tag)) ?? this.unknown(tag, open, enders));
      }
      tokens.close();
    }
  }

  private unknown({ name }: OpenTag, open: OpenTag | undefined, enders: readonly string[]): never {
    const stillOpen = open && `The "${open.name}" of line ${open.line} is still open; "end${open.name}" closes it.`;
    const misplaced = /^(end|else$|elif$)/.test(name);
    const message = misplaced ? `"${shown(name)}" does not belong here.` : `There is no tag "${shown(name)}".`;
    return this.tokens.fail(message, misplaced ? stillOpen : didYouMean(name, [...enders, ...TAGS]));
  }

  private section(tag: OpenTag, ...others: string[]): Body {
    this.tokens.skip(':');
    this.tokens.close();
    return this.statements(tag, [...others, `end${tag.name}`]);
  }

  private lastSection(tag: OpenTag): Body {
    const body = this.section(tag);
    this.tokens.next();
    return body;
  }

  private elseSection(tag: OpenTag): Body {
    return this.tokens.name() === 'else' ? this.lastSection(tag) : [];
  }

  private withLoop<T>(inLoop: boolean, parse: () => T): T {
    const outer = this.inLoop;
    this.inLoop = inLoop;
    const result = parse();
    this.inLoop = outer;
    return result;
  }

  private statement(tag: OpenTag): Statement | undefined {
    const { tokens } = this;
    const { name, line } = tag;
    switch (name) {
      case 'if': {
        const branches: [Expression, Body][] = [];
        do branches.push([parseTuple(tokens, parseOr), this.section(tag, 'elif', 'else')]);
        while (tokens.skip('elif'));
        return { type: name, branches, otherwise: this.elseSection(tag), line };
      }
      case 'for':
        return this.loop(tag);
      case 'set': {
        const target = this.target();
        if (tokens.skip('=')) return { type: name, target, value: parseTuple(tokens), line };
        return this.capture(tag, [], target);
      }
      case 'filter':
        return this.capture(tag, [parseFilter(tokens)]);
      case 'with':
        return { type: name, bindings: this.bindings(), body: this.lastSection(tag), line };
      case 'macro':
        return { type: name, macro: this.macro(tag, this.assignable(), this.signature()), line };
      case 'call': {
        const params = tokens.at('(') ? this.signature() : [];
        const call = parseExpression(tokens);
        if (call.type !== 'call') return tokens.fail('"call" needs a call of a macro.');
        return { type: name, callee: call.callee, args: call.args, caller: this.macro(tag, 'caller', params), line };
      }
      case 'block':
        return this.block(tag);
      case 'extends':
        return { type: name, template: parseExpression(tokens), line };
      case 'include': {
        const template = parseExpression(tokens);
        const ignoreMissing = tokens.skip('ignore', 'missing');
        return { type: name, template, ignoreMissing, withContext: this.context() ?? true, line };
      }
      case 'import':
      case 'from': {
        const template = parseExpression(tokens);
        tokens.expect(name === 'from' ? 'import' : 'as');
        const as = name === 'from' ? this.importedNames() : this.assignable();
        return { type: 'import', template, as, withContext: this.context() ?? false, line };
      }
      case 'print':
      case 'do':
        return { type: name, value: parseTuple(tokens), line };
      case 'break':
      case 'continue':
        return this.inLoop ? { type: name, line } : tokens.fail(`"${name}" is outside a loop.`);
      default:
        return undefined;
    }
  }

  private loop(tag: OpenTag): Statement {
    const { tokens } = this;
    const target = this.target();
    if ([target].flat().includes('loop')) tokens.fail('"loop" cannot be the variable of a loop.');
    tokens.expect('in');
    const over = parseTuple(tokens, parseOr);
    const test = tokens.skip('if') ? parseExpression(tokens) : undefined;
    const recursive = tokens.skip('recursive');
    const body = this.withLoop(true, () => this.section(tag, 'else'));
    return { type: 'for', target, over, test, recursive, body, otherwise: this.elseSection(tag), line: tag.line };
  }

  private capture(tag: OpenTag, filters: Application[], target?: Target): Statement {
    while (this.tokens.skip('|')) filters.push(parseFilter(this.tokens));
    return {
      type: 'capture',
      target,
      filters,
      body: this.withLoop(false, () => this.lastSection(tag)),
      line: tag.line,
    };
  }

  private bindings(): [Target, Expression][] {
    const bindings: [Target, Expression][] = [];
    while (!this.tokens.closing) {
      if (bindings.length > 0) this.tokens.expect(',');
      const target = this.target();
      this.tokens.expect('=');
      bindings.push([target, parseExpression(this.tokens)]);
    }
    return bindings;
  }

  private block(tag: OpenTag): Statement {
    const { tokens } = this;
    const name = tokens.name();
    const [scoped, required] = [tokens.skip('scoped'), tokens.skip('required')];
    const body = this.withLoop(false, () => this.lastSection(tag));
    tokens.skip(name);
    if (this.blocks.has(name)) tokens.fail(`The block "${shown(name)}" is defined twice.`);
    const block = { type: 'block', name, scoped, required, body, line: tag.line } as const;
    this.blocks.set(name, block);
    return block;
  }

  private signature(): MacroDefinition['params'] {
    const { tokens } = this;
    let optional = false;
    tokens.expect('(');
    return parseItems(tokens, ')', () => {
      const name = this.assignable();
      const fallback = tokens.skip('=') ? parseExpression(tokens) : undefined;
      if (optional && !fallback) tokens.fail('A parameter without a default may not follow one that has a default.');
      optional = fallback !== undefined;
      return { name, fallback };
    });
  }

  private macro(tag: OpenTag, name: string, params: MacroDefinition['params']): MacroDefinition {
    const [body, mentions] = this.tokens.withNames(() => this.withLoop(false, () => this.lastSection(tag)));
    return { name, params, body, mentions };
  }

  private context(): boolean | undefined {
    if (this.tokens.skip('with', 'context')) return true;
    return this.tokens.skip('without', 'context') ? false : undefined;
  }

  /** Each local name, with the name that it has in the other template. */
  private importedNames(): Map<string, string> {
    const { tokens } = this;
    const names = new Map<string, string>();
    do {
      if (tokens.at('context', 1)) break;
      const name = this.assignable();
      if (name.startsWith('_')) tokens.fail('A name that starts with "_" cannot be imported.');
      names.set(tokens.skip('as') ? this.assignable() : name, name);
    } while (tokens.skip(','));
    return names;
  }

  private assignable(): string {
    if (CONSTANTS.has(this.tokens.current.text)) this.tokens.unexpected('a name to assign to');
    return this.tokens.name();
  }

  private target(): Target {
    const { tokens } = this;
    const first = this.singleTarget();
    if (!tokens.at(',')) return first;
    const targets = [first];
    while (tokens.skip(',') && !tokens.at('in') && !tokens.at(')')) targets.push(this.singleTarget());
    return targets;
  }

  private singleTarget(): Target {
    const { tokens } = this;
    if (tokens.skip('(')) {
      const inner = tokens.nested(() => this.target());
      tokens.expect(')');
      return inner;
    }
    const name = this.assignable();
    return tokens.skip('.') ? { namespace: name, attribute: tokens.name() } : name;
  }
}
