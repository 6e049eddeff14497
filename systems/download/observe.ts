import { filterEntries } from '../../core/collections.ts';
import type { ObserveRequest, Observer } from '../../core/definition.ts';
import type { Script } from '../../core/script.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { observe as files } from '../file/observe.ts';
import fetchText from './fetch.sh';
import observeText from './observe.sh';
import { expectedOf } from './origin.ts';
import { requestOf, shown } from './request.ts';

const FIELDS = ['exists', 'content', 'owner', 'group', 'uid', 'gid', 'mode', 'resolved'];

/** Its keys as `file` would be asked about them, which hashes all at once and knows which paths are unsafe. */
function asFiles(request: ObserveRequest): ObserveRequest {
  const wanted = (key: string): Fields | undefined => {
    const goal = request.wanted(key);
    return goal?.exists ? { content: '', ...goal } : goal;
  };
  return { ...request, keys: request.keys.filter((key) => request.wanted(key)), wanted };
}

/** The keys whose request has a name in the place of a digest. */
function named(request: ObserveRequest): string[] {
  return request.keys.filter((key) => String(expectedOf(request.inputs(key))).includes('-'));
}

export const observe: Observer = {
  script(request) {
    const survey = files.script(asFiles(request)) as Script;
    const requests = named(request).map((key) => {
      const inputs = request.inputs(key);
      const expected = String(expectedOf(inputs));
      // Taking a download back needs no server.
      const asks = inputs.force && !inputs.returning && request.wanted(key)?.content === expected;
      return [key, expected, asks ? 'force' : '', ...requestOf(inputs)];
    });
    const args = [String(requests.length), ...requests.flat(), ...(survey.args ?? [])];
    return { ...survey, text: `${fetchText}\n${observeText}\n${survey.text}`, args };
  },

  *parse(output, request) {
    const end = output.indexOf('\n');
    const words = output.toString('latin1', 0, end).split(' ');
    const verdicts = new Map(named(request).map((key, index) => [key, words[index]]));
    const seen = new Map(files.parse(output.subarray(end + 1), asFiles(request)));
    for (const key of request.keys) {
      const file = seen.get(key);
      const inputs = request.inputs(key);
      if (!file || !request.wanted(key)) yield [key, new Unknown('no role declares it')];
      else if (file instanceof Unknown || !file.exists) yield [key, file];
      else if (file.type !== 'file') yield [key, new Unknown(`it is a ${file.type}; name the file to download to`)];
      else if (verdicts.get(key) === 'silent') yield [key, new Unknown(`${shown(inputs.url)} cannot be downloaded`)];
      else {
        const fields = filterEntries(file as Fields, (field) => FIELDS.includes(field));
        const answers = verdicts.get(key) === 'yes' && file.content !== request.wanted(key)?.content;
        yield [key, answers ? { ...fields, content: expectedOf(inputs) } : fields];
      }
    }
  },
};
