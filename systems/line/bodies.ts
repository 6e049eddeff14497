import { groupBy } from '../../core/collections.ts';
import type { ActionDefinition, Call } from '../../core/definition.ts';
import type { Script } from '../../core/script.ts';
import { LIBRARY } from '../file/scripts.ts';
import { validatorOf } from '../file/validator.ts';
import { type Document, writeDocument } from './document.ts';
import editText from './edit.sh';
import { applyEdits, type Edit } from './edit.ts';
import { memorize } from './memory.ts';
import type { Snapshot } from './observe.ts';
import { selectorOf } from './selector.ts';

function editOf({ args }: Call): Edit {
  const text = typeof args.line === 'string' ? args.line : undefined;
  return { selector: selectorOf(String(args.name), args), text, inputs: args };
}

function snapshotIn(call: Call | undefined): Snapshot | undefined {
  return call?.detail as Snapshot | undefined;
}

/** One write for each file, however many of its lines change. */
function script(text: string, calls: readonly Call[]): Required<Pick<Script, 'text' | 'args' | 'files'>> {
  const files: Record<string, Buffer> = {};
  const args = [...groupBy(calls, ({ args }) => String(args.path))].flatMap(([path, steps], number) => {
    const snapshot = snapshotIn(steps[0]);
    const edited = applyEdits(snapshot?.document, steps.map(editOf));
    if (edited) files[`edited_${number}`] = writeDocument(edited);
    const validators = [...new Set(steps.map(({ args }) => validatorOf(args)))].filter((text) => text !== '');
    const validator = validators.map((text) => `(\n${text}\n)`).join('\n');
    return [path, snapshot ? 'file' : 'absent', snapshot?.digest ?? '', edited ? 'write' : 'remove', validator];
  });
  return { text, args, files };
}

function withoutFiles({ text, args }: Script): Script {
  return { text, args };
}

const shown = (document: Document | undefined): string => (document ? writeDocument(document).toString() : '');

export const bodies: ActionDefinition = {
  batch: true,
  save: (...calls) => withoutFiles(script(`${LIBRARY.save}\n${editText}\neach_file save_one '' "$@"`, calls)),
  run: (...calls) => script(`${LIBRARY.run}\n${editText}\neach_file edit_one '' "$@"`, calls),
  undo: (...calls) => withoutFiles(script(`${LIBRARY.undo}\n${editText}\neach_file restore persist "$@"`, calls)),

  preview(call) {
    const document = snapshotIn(call)?.document;
    return { before: shown(document), after: shown(applyEdits(document, [editOf(call)])) };
  },

  remember(call, siblings) {
    const { selector, text } = editOf(call);
    return { memory: memorize(snapshotIn(call)?.document, selector, text, siblings) };
  },
};
