import type { HostReport, Report, StepReport } from '../../index.ts';
import { stepName } from './steps.ts';
import { printable } from './text.ts';

interface GraphNode {
  readonly id: string;
  readonly label: string;
  readonly kind: 'step' | 'irreversible' | 'deferred';
  readonly after: readonly string[];
}

/** Identifiers are ours; users' text appears only in labels. */
interface Cluster {
  readonly id: string;
  readonly label: string;
  readonly nodes: readonly GraphNode[];
}

export const GRAPH_FORMATS = { mermaid: mermaidLines, dot: dotLines };

function mermaidLines(report: Report): string[] {
  // Entity codes are Mermaid's only escape, and its labels may hold HTML, Markdown, icons and directives.
  const quote = (text: string): string =>
    `"${text.replace(/[^\p{L}\p{N} .,/()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
  const body = clustersOf(report).flatMap(({ id, label, nodes }) => [
    `  subgraph ${id}[${quote(label)}]`,
    ...nodes.map((node) => `    ${node.id}[${quote(node.label)}]${node.kind === 'step' ? '' : `:::${node.kind}`}`),
    ...nodes.flatMap((node) =>
      node.after.map((from) => `    ${from} ${node.kind === 'deferred' ? '-.->' : '-->'} ${node.id}`),
    ),
    '  end',
  ]);
  return [
    'flowchart TD',
    ...body,
    '  classDef irreversible stroke:#c00,stroke-width:2px',
    '  classDef deferred stroke-dasharray:4 4',
  ];
}

function dotLines(report: Report): string[] {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')}"`;
  const attributes = { step: '', irreversible: ', color=red', deferred: ', style=dashed' };
  const body = clustersOf(report).flatMap(({ id, label, nodes }) => [
    `  subgraph cluster_${id} {`,
    `    label=${quote(label)};`,
    ...nodes.map((node) => `    ${node.id} [label=${quote(node.label)}${attributes[node.kind]}];`),
    ...nodes.flatMap((node) =>
      node.after.map((from) => `    ${from} -> ${node.id}${node.kind === 'deferred' ? ' [style=dashed]' : ''};`),
    ),
    '  }',
  ]);
  return ['digraph plan {', '  node [shape=box];', ...body, '}'];
}

function clustersOf(report: Report): Cluster[] {
  return Object.entries(report.hosts).map(([name, host], index) => {
    const id = `h${index + 1}`;
    return { id, label: printable(name), nodes: nodesOf(host, id) };
  });
}

function nodesOf(host: HostReport, prefix: string): GraphNode[] {
  const idOf = (step: number): string => `${prefix}s${step}`;
  const stepNode = (step: StepReport): GraphNode => ({
    id: idOf(step.id),
    // Mermaid would take "1." for a Markdown list.
    label: `(${step.id}) ${stepName(step)}${step.irreversible ? ' (irreversible)' : ''}`,
    kind: step.irreversible ? 'irreversible' : 'step',
    after: step.after.map(idOf),
  });
  const deferred = host.deferred.map(
    (goal, index): GraphNode => ({
      id: `${prefix}d${index + 1}`,
      label: `${printable(goal.address)} (decided later)`,
      kind: 'deferred',
      after: [idOf(goal.after)],
    }),
  );
  return [...host.steps.map(stepNode), ...deferred];
}
