import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { newBoundary, readRecords } from '../file/records.ts';
import observeText from './observe.sh';
import { recordId, surveying } from './scripts.ts';

interface TreeView {
  readonly system: string;
  /** Shell that defines `differences`, which prints a path for each. It gets `settings` as its arguments. */
  readonly text: string;
  /** The same number of words for any inputs. */
  settings(inputs: Fields): string[];
  /** `label` is what the record says that the tree was made to be; it begins with what differs now, if anything does. */
  describe(label: string, digest: string, content: string): Observed;
}

/** A tree exists while the host has a record of it. */
export function treeObserver({ system, text, settings, describe }: TreeView): Observer {
  const known = (request: ObserveRequest): string[] => request.keys.filter((key) => request.inputs(key).path);
  return {
    script: (request) => ({
      text: surveying(`${text}\n${observeText}`),
      args: known(request).flatMap((key) => {
        const inputs = request.inputs(key);
        return [recordId(system, key), String(inputs.path), ...settings(inputs)];
      }),
      env: { boundary: newBoundary(), width: String(settings({}).length) },
    }),
    *parse(output, request) {
      const records = readRecords(output).slice(1);
      for (const key of request.keys) if (!request.inputs(key).path) yield [key, new Unknown('no role declares it')];
      for (const [index, key] of known(request).entries()) {
        const [letter, ...parts] = (records[index] ?? []).map((part) => Buffer.from(part, 'latin1').toString());
        const [label = '', differing = '', digest = '', content = ''] = parts;
        if (letter === 'x') yield [key, new Unknown(label)];
        if (letter === 't')
          yield [key, describe(differing ? `differs in ${differing} from: ${label}` : label, digest, content)];
      }
    },
  };
}
