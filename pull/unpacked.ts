import type { Secrets } from '../core/secrets.ts';
import type { Payload } from '../project/bundle/model.ts';
import { withUnpacked } from '../project/bundle/unpack.ts';
import { type LoadedProject, loadProject } from '../project/load.ts';
import { bridges, builtInSystems } from '../systems/index.ts';

/** Opens what a bundle holds as a project with one host, for as long as `work` lasts. */
export function withBundledProject<T>(
  payload: Payload,
  secrets: Secrets,
  work: (project: LoadedProject) => Promise<T>,
): Promise<T> {
  return withUnpacked(payload, secrets, async (provided) =>
    work(await loadProject({ user: payload.manifest.user }, builtInSystems, bridges, provided)),
  );
}
