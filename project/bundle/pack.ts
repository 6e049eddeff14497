import { resolve } from 'node:path';
import { digestOf } from '../../core/contents.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Outlook } from '../../core/site.ts';
import type { Resource } from '../../core/state.ts';
import { factsAddress, type Systems } from '../../core/system.ts';
import { useController } from '../controller.ts';
import type { Host, Variable } from '../inventory/model.ts';
import type { LoadedProject } from '../load.ts';
import { TYPESCRIPT_FILE } from '../modules.ts';
import { entriesFor, opened } from '../roles/assignments.ts';
import { parseUse } from '../roles/parse.ts';
import { createScope } from '../scope/index.ts';
import { packageRoot } from '../shipped.ts';
import type { Workspace } from '../workspace.ts';
import { Written } from '../written.ts';
import { addCode, addSystems } from './code.ts';
import type { Payload, StoredVariable } from './model.ts';
import { HOST_STATE } from './outcomes.ts';
import { Parcel } from './parcel.ts';
import { hostNamesIn, Privacy } from './privacy.ts';
import { Recorder } from './recorder.ts';
import { RoleSurvey } from './roles.ts';
import { TemplateSurveyor } from './surveyor.ts';
import { wholeVariable } from './traced.ts';
import { TracedInventory } from './traced-inventory.ts';
import { REFUSAL, refuse, Undecided } from './undecided.ts';

const ROLES = 'ordain_roles';
const IMPLEMENTATIONS = 'ordain_implementations';

export interface Packed extends Payload {
  /** Why there can be no bundle. */
  readonly problems: readonly Problem[];
  /** What a host does without if it pulls: its place in a rollout, and its reboots. */
  readonly forgone: readonly Problem[];
  readonly roles: readonly string[];
  readonly files: readonly string[];
  /** What its roles read of other hosts, as `host.variable`: their variables, and maps' entries under their names. */
  readonly ofOthers: readonly string[];
}

/** Cuts out of a project what one host's roles may read, whatever that host turns out to be like. */
export class Packer {
  private readonly hostNames: ReadonlyMap<string, string>;

  constructor(
    private readonly project: LoadedProject,
    private readonly workspace: Workspace,
    /** The keys under which a system's file asks for a bridge. */
    private readonly bridges: readonly string[],
    private readonly user: string | undefined,
  ) {
    this.hostNames = hostNamesIn(workspace.inventory);
  }

  pack(name: string): Packed {
    const { project, user } = this;
    const { inventory: whole, vault, secrets, root } = this.workspace;
    const host = whole.host(name) as Host;
    const privacy = new Privacy(host, whole, this.hostNames);
    const parcel = new Parcel(vault);
    const recorder = new Recorder(parcel, privacy, root);
    const surveyor = new TemplateSurveyor(privacy);
    const inventory = new TracedInventory(whole, name, privacy);
    const outlook = unknownHost(project.systems, surveyor);
    const scope = createScope({
      host: inventory.host(name) as Host,
      inventory,
      outlook,
      secrets,
      root,
      vault,
      user,
      surveyor,
    });
    const survey = new RoleSurvey(scope, project.library, project.context, surveyor, privacy, recorder);
    const restore = useController(recorder);
    vault.onUse = (ciphertext, text) => recorder.decrypted(ciphertext, text);
    try {
      const definitions = { [ROLES]: this.assignments(host, survey), [IMPLEMENTATIONS]: this.choices(host, survey) };
      const code = [...recorder.roleFiles]
        .filter((path) => TYPESCRIPT_FILE.test(path))
        .flatMap((path) => addCode(path, parcel));
      const homes = new Set([...survey.roles].map(({ directory }) => resolve(directory)));
      const systems = addSystems(
        project.systemPaths,
        { systems: project.systems, homes, bridges: this.bridges },
        parcel,
      );
      const { entries, bytes } = parcel.packed();
      const shipped = new Set(entries.map(({ path }) => path));
      const manifest = {
        ...{ project: this.workspace.project?.name ?? '', host: name, user, root },
        ...{ prune: project.prune, history: project.history, entries, vaults: parcel.vaults, ...recorder.stored() },
        packageRoots: [...project.packages.map((each) => each.root), packageRoot()],
        systemPaths: systems.paths,
        inventory: inventory.stored(definitions),
        withheld: [...privacy.withheld].filter((path) => !shipped.has(path)).map((path) => digestOf(path)),
      };
      return {
        ...{ manifest, bytes, files: parcel.paths(), ofOthers: [...privacy.readOfOthers].sort() },
        problems: [...survey.problems, ...code, ...systems.problems],
        forgone: this.forgone(name, survey),
        roles: [...survey.roles].map((role) => role.name).sort(),
      };
    } finally {
      vault.onUse = undefined;
      restore();
    }
  }

  private forgone(host: string, survey: RoleSurvey): Problem[] {
    const hint = 'Keep these hosts on "ordain apply", or pass --alone to do without.';
    const rollouts = [...survey.roles].flatMap(({ written }) => written.get('rollout')?.source('key') ?? []);
    const invariants = this.project.fleet.invariants.filter(({ hosts }) => hosts.includes(host));
    const message = 'Hosts that pull do not wait for each other, so they would not keep to this.';
    const sources = [...rollouts, ...invariants.map(({ source }) => source)];
    const unrebooted = 'Ordain never reboots the machine that it runs on, so a pull would leave this pending.';
    return [
      ...sources.map((source) => ({ kind: REFUSAL, message, hint, sources: [source] })),
      ...survey.reboots.map((written) => written.problem(REFUSAL, unrebooted, hint, 'key')),
    ];
  }

  /** One definition for each entry that counts, without the arguments that another overrides. */
  private assignments(host: Host, survey: RoleSurvey): StoredVariable[] {
    const rendering = survey.rendering();
    const undecided = this.definitionsOf(host, ROLES).filter((written) => survey.isUndecided(written));
    for (const written of undecided) {
      const hint = 'Name each role, and put the template in its entry or its arguments: web: "{{ ... }}".';
      survey.problems.push(
        written.problem(REFUSAL, 'These assignments are one template, which hangs on the host.', hint),
      );
    }
    if (undecided.length > 0) return [];
    return [...entriesFor(host, this.workspace.inventory, rendering)].flatMap(([id, entries]) => {
      const counted = entries[0] ? survey.use(parseUse(id, entries[0]), entries, rendering) : [];
      return counted.reverse().map((written) => definitionOf(id, written));
    });
  }

  private choices(host: Host, survey: RoleSurvey): StoredVariable[] {
    const rendering = survey.rendering();
    const chosen = new Map(
      this.definitionsOf(host, IMPLEMENTATIONS).flatMap((written) =>
        opened(written, rendering).entries(IMPLEMENTATIONS),
      ),
    );
    return [...chosen].flatMap(([system, written]) => {
      const known = this.project.systems.get(system);
      if (known && [known, ...known.implementations].some(({ definition }) => definition.runs_on === 'controller'))
        return [];
      survey.noting(written, () => rendering.capture(written));
      return [definitionOf(system, written)];
    });
  }

  private definitionsOf(host: Host, name: string): Written[] {
    const extra: readonly Variable[] = this.workspace.inventory.extraDefinitions.filter((each) => each.name === name);
    return [...host.definitions(name), ...extra].map((variable) => Written.of(variable));
  }
}

function definitionOf(key: string, written: Written): StoredVariable {
  return wholeVariable({ value: new Map([[key, written.value]]), source: written.source('key') });
}

/** Whatever is read of it throws `Undecided`, which names the fact. */
function unknownHost(systems: Systems, surveyor: TemplateSurveyor): Outlook {
  const unknown = (cause: string): never => surveyor.raise(new Undecided([cause]));
  const facts = new Proxy<Resource>(
    { exists: true },
    { get: (_, name) => unknown(String(name)), ownKeys: () => unknown(HOST_STATE) },
  );
  const hint = 'Put the value in the inventory, as ansible_host holds an address.';
  return {
    systems,
    view: {
      get: (system) => (system === factsAddress(systems)?.system ? facts : unknown(HOST_STATE)),
      keys: () => unknown(HOST_STATE),
    },
    factsOf: (host) => refuse(`This reads the facts of ${host}, and a host that pulls cannot ask another.`, hint),
  };
}
