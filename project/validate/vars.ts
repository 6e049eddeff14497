import { didYouMean, type Problem } from '../../core/diagnostics.ts';
import type { Findings } from '../findings.ts';
import type { LoadedInventory } from '../inventory/index.ts';

/** Reads the files of variables that no host reads too. Returns a warning for each whose name looks like a slip. */
export function checkVarsFiles({ varsFolders, graph }: LoadedInventory, findings: Findings): Problem[] {
  return (['group', 'host'] as const).flatMap((kind) =>
    varsFolders[kind].flatMap((folder) =>
      folder.owners().flatMap(({ owner, file }): Problem[] => {
        const known = kind === 'group' ? graph.groups : graph.hosts;
        // A README or an editor's backup may lie there too.
        if (known.has(owner) || /\.(?:ya?ml|json)$/.test(file)) findings.attempt(() => folder.layersOf(owner));
        const hint = known.has(owner) ? undefined : didYouMean(owner, known.keys());
        const message = `The inventory has no ${kind} "${owner}", so these variables reach no host.`;
        return hint ? [{ kind: 'unused_variables', message, hint, sources: [{ file, line: 0 }] }] : [];
      }),
    ),
  );
}
