import { group as groupBy } from 'd3-array';
import type {
  ActionDescription,
  Catalogue,
  ImplementationDescription,
  SystemDescription,
  ValueDescription,
} from '../../index.ts';
import type { Look } from './look.ts';
import { placeOf } from './problems.ts';
import { indent, paragraphs, printable, printableLines } from './text.ts';

export function listingLines({ systems }: Catalogue, { style }: Look): string[] {
  const rows = Object.entries(systems).map(([name, { description, implementations, source }]): Row => {
    const names = Object.keys(implementations);
    const remarks = [...(names.length > 0 ? [`[${names.join(', ')}]`] : []), ...(source ? [placeOf(source)] : [])];
    return [name, [oneLine(description), ...remarks.map(style.dim)].filter(Boolean).join('  ')];
  });
  return [...columns(rows, style.bold), '', style.dim('"ordain systems NAME" shows one in full.')];
}

export function systemLines(name: string, system: SystemDescription, look: Look): string[] {
  const { style } = look;
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [style.bold(heading), ...indent(lines)] : [];
  const support = groupBy(Object.entries(system.platforms), ([, how]) => how);
  const platforms = [...support].map(([how, same]): Row => {
    const label = typeof how === 'string' ? how : how ? 'supported' : 'not supported';
    return [label, same.map(([platform]) => platform).join(', ')];
  });
  return paragraphs([
    [
      `${style.bold(name)}  ${style.dim(system.source ? placeOf(system.source) : 'built in')}`,
      ...textLines(system.description),
    ],
    section('Fields', valueLines(system.fields, look)),
    section(
      'Shorthands',
      columns(Object.entries(system.text.shorthands).map(([word, goal]) => [word, printable(goal)])),
    ),
    section('Observed only with', system.text.needs.map(printable)),
    section('Actions', actionLines(system.actions, look)),
    section(
      'Queries',
      Object.entries(system.queries).flatMap(([query, { jq, description }]) => [
        `${name}.${printable(query)}  ${oneLine(description)}`.trimEnd(),
        ...indent(printableLines(jq)),
      ]),
    ),
    section(
      'Implementations',
      Object.entries(system.implementations).flatMap(([each, given]) => implementationLines(each, given, look)),
    ),
    section('Platforms', columns(platforms)),
  ]);
}

function implementationLines(name: string, given: ImplementationDescription, look: Look): string[] {
  const place = given.source ? `  ${look.style.dim(placeOf(given.source))}` : '';
  const under = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, ...indent(lines)] : [];
  return [
    `${look.style.cyan(name)}  ${oneLine(given.chosen.replaceAll('`', ''))}${place}`,
    ...indent([
      ...textLines(given.description),
      ...(given.composed ? ['It is made of other systems\' goals; "ordain render" shows them.'] : []),
      ...under('Observed only with:', given.text.needs.map(printable)),
      ...under('Settings:', valueLines(given.settings, look)),
      ...under(
        'Actions that it adds, or adds to:',
        look.verbose ? actionLines(given.actions, look) : textLines(Object.keys(given.actions).join(', ')),
      ),
    ]),
  ];
}

function valueLines(values: Readonly<Record<string, ValueDescription>>, { style }: Look): string[] {
  return columns(
    Object.entries(values).map(([name, { type, traits, description }]) => [
      name,
      `${style.dim(oneLine([type, ...traits].join('; ')))}  ${oneLine(description)}`.trimEnd(),
    ]),
  );
}

function actionLines(actions: Readonly<Record<string, ActionDescription>>, { style, verbose }: Look): string[] {
  return Object.entries(actions).flatMap(([name, action]) => {
    const params = Object.entries(action.params).map(([param, schema]) => (schema['x-optional'] ? `${param}?` : param));
    const clauses = (['pre', 'during', 'post'] as const).flatMap((part) =>
      action.text[part].map((clause): Row => [part, printable(clause)]),
    );
    const guard = action.guard === undefined ? [] : [['guard', shortGuard(oneLine(action.guard), verbose)] as const];
    return [
      `${style.cyan(name)}(${params.join(', ')})  ${style.dim(action.traits.join('; '))}`.trimEnd(),
      ...indent([...textLines(action.description), ...columns([...clauses, ...guard], style.dim)]),
    ];
  });
}

const LONGEST_GUARD = 100;

function shortGuard(guard: string, verbose: boolean): string {
  return verbose || guard.length <= LONGEST_GUARD ? guard : `${guard.slice(0, LONGEST_GUARD)}…`;
}

type Row = readonly [label: string, text: string];

function columns(rows: readonly Row[], paint = (label: string): string => label): string[] {
  const width = Math.max(0, ...rows.map(([label]) => label.length));
  return rows.map(([label, text]) => `${paint(printable(label).padEnd(width))}  ${text}`.trimEnd());
}

function textLines(text: string): string[] {
  return text === '' ? [] : printableLines(text);
}

function oneLine(text: string): string {
  return printable(text.trim().replace(/\s*\n\s*/g, ' '));
}
