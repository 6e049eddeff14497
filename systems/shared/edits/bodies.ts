import { entry, filterEntries, groupBy } from '../../../core/collections.ts';
import type { ActionDefinition, Body, Call } from '../../../core/definition.ts';
import type { Script } from '../../../core/script.ts';
import { LIBRARY } from '../../file/scripts.ts';
import { validatorOf } from '../../file/validator.ts';
import { type Document, once, writeDocument } from './document.ts';
import editText from './edit.sh';
import { applyEdits, isMet, memorize, type Part } from './editor.ts';
import { aimOf, detailIn, type Kind, type Snapshot, sourceOf } from './kind.ts';
import { memoryIn } from './memory.ts';

interface Write {
  readonly snapshot: Snapshot;
  readonly parts: readonly Part[];
}

const textOf = once((document: Document): string => writeDocument(document).toString());
const shown = (document: Document | undefined): string => (document ? textOf(document) : '');

/** The bodies of an action that sets or removes parts. The key is its parameter `name`. */
export function bodiesOf(kind: Kind, removing: boolean): ActionDefinition {
  const partOf = ({ args }: Call): Part => ({
    key: String(args.name),
    inputs: filterEntries(args, (name) => !kind.fields.includes(name)),
    aim: removing ? null : aimOf(kind, args),
  });

  /** One write for each text, however many of its parts change. */
  const writesOf = (calls: readonly Call[]): Write[] => {
    const edits = calls.flatMap((call) => {
      const [part, { snapshot }] = [partOf(call), detailIn(call)];
      if (!snapshot && sourceOf(kind, part) !== undefined)
        throw new Error(`${part.key}: ${call.obstacle ?? 'it can no longer be observed'}`);
      const isDue = snapshot && !isMet(kind.editor.read(snapshot.document?.lines ?? [], part), part.aim);
      return isDue ? [{ snapshot, part }] : [];
    });
    return [...groupBy(edits, ({ snapshot }) => snapshot.path).values()].flatMap((group) =>
      group.slice(0, 1).map(({ snapshot }) => ({ snapshot, parts: group.map(({ part }) => part) })),
    );
  };

  // Saving, running and undoing all ask.
  const results = once((_: Snapshot) => new Map<string, { document: Document | undefined }>());
  const resultOf = ({ snapshot, parts }: Write): Document | undefined =>
    entry(results(snapshot), JSON.stringify(parts), () => ({
      document: applyEdits(kind.editor, snapshot.document, parts),
    })).document;

  const body = (phase: keyof typeof LIBRARY, task: string, live = ''): Body => {
    const ending = kind.live && live ? `${kind.live.changing}\nshift "$taken"\n${live} "$@"\n` : '';
    const text = `${LIBRARY[phase]}\n${editText}\n${kind.sources?.changing ?? ''}\neach_text ${task} "$@"\n${ending}exit "$failures"`;
    return (...calls): Script => {
      const files: Record<string, Buffer> = {};
      const args = writesOf(calls).flatMap((write, number) => {
        const edited = resultOf(write);
        if (edited && phase === 'run') files[`edited_${number}`] = writeDocument(edited);
        return argumentsFor(write, edited !== undefined);
      });
      const further = ending ? kind.live?.argumentsFor(calls, { removing, undoing: phase === 'undo' }) : undefined;
      return { text, args: [...args, '--', ...(further ?? [])], files };
    };
  };

  return {
    batch: true,
    declared_only: true,
    save: body('save', "save_source ''"),
    run: body('run', "edit_source ''", 'change_live'),
    undo: body('undo', 'undo_source persist', 'undo_live'),

    preview(call) {
      const { snapshot } = detailIn(call);
      const after = snapshot && applyEdits(kind.editor, snapshot.document, [partOf(call)]);
      return { before: shown(snapshot?.document), after: shown(after) };
    },

    remember(call, siblings) {
      const [part, { snapshot }] = [partOf(call), detailIn(call)];
      const further = kind.remember?.(call, siblings) ?? {};
      if (!snapshot) return further;
      const of = typeof part.inputs.path === 'string' ? undefined : snapshot.path;
      const earlier = siblings.flatMap((inputs) => memoryIn(inputs) ?? []).filter((memory) => memory.of === of);
      const memory = memorize(kind.editor, snapshot.document, part, earlier);
      const origin = { ...memory.origin, ...(snapshot.lacksFolder && { folder: true }) };
      return { ...further, memory: { ...memory, origin, ...(of !== undefined && { of }) } };
    },
  };
}

/** As edit.sh takes them. */
function argumentsFor({ snapshot, parts }: Write, stays: boolean): string[] {
  const { path, document, digest, owner = '', lacksFolder } = snapshot;
  const validators = new Set(parts.map(({ inputs }) => validatorOf(inputs)).filter((text) => text !== ''));
  const madeFolder = parts.some(({ inputs }) => memoryIn(inputs)?.origin.folder);
  return [
    path,
    document ? 'file' : 'absent',
    digest,
    stays ? 'write' : 'remove',
    [...validators].map((text) => `(\n${text}\n)`).join('\n'),
    document ? '' : owner,
    stays ? (lacksFolder ? 'make' : '') : madeFolder ? 'drop' : '',
  ];
}
