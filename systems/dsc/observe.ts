import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { canonical, equal, isList, isObject, type Json, type JsonObject, parsed } from '../../core/json.ts';
import { Unknown } from '../../core/state.ts';
import library from './invoke.sh';
import { type DscResource, valuesOf } from './resource.ts';

interface Answer {
  readonly output: string;
  readonly said: string;
  readonly status: string;
}

/** Calls `get` for each instance, and `test` where a goal wants its word. DSC has no call for several at once. */
export function observerOf(resource: DscResource): Observer {
  const { get, test } = resource.manifest;
  const isTested = (request: ObserveRequest, key: string): boolean => request.wanted(key)?.tested === true;
  return {
    script(request) {
      const calls = request.keys.flatMap((key) => {
        const instance = resource.instance(key, request.inputs(key));
        const desired = { ...instance, ...valuesOf(resource.settable, request.wanted(key) ?? {}) };
        return [
          resource.call(get, instance),
          ...(test && isTested(request, key) ? [resource.call(test, desired)] : []),
        ];
      });
      return [library, ...calls.map((call) => `ask() { ${call}; }; framed ask`)].join('\n');
    },

    *parse(output, request) {
      const parts = output.toString().split('\0').values();
      const next = (): string => parts.next().value ?? '';
      const answer = (): Answer => ({ output: next(), said: next(), status: next() });
      for (const key of request.keys) {
        const [got, tested] = [answer(), test && isTested(request, key) ? answer() : undefined];
        try {
          yield [key, stateOf(resource, request, key, got, tested)];
        } catch (error) {
          yield [key, new Unknown(messageOf(error))];
        }
      }
    },
  };
}

/** A field that DSC takes to be as desired shows the desired value, since Ordain compares exactly. */
function stateOf(resource: DscResource, request: ObserveRequest, key: string, got: Answer, tested?: Answer): Observed {
  const desired = valuesOf(resource.settable, request.wanted(key) ?? {});
  const [actual] = documentsIn(resource, 'get', got);
  if (!existenceIn(resource, actual)) return { exists: false };
  checkIdentity(resource, resource.instance(key, request.inputs(key)), actual);
  const passes = tested && passesTest(resource, desired, actual, tested);
  const fields = resource.observed.map(({ name, field, schema }) => {
    const [wanted, found] = [desired[name], actual[name] ?? schema.default];
    return [field, wanted !== undefined && (passes || satisfies(found, wanted)) ? wanted : found];
  });
  const earlier = resource.settable.flatMap(({ name }) => (actual[name] == null ? [] : [[name, actual[name]]]));
  return { ...Object.fromEntries(fields), ...(passes && { tested: true }), $detail: Object.fromEntries(earlier) };
}

/** Resources that are shell scripts print it as text, too. */
function existenceIn({ manifest }: DscResource, actual: JsonObject): boolean {
  const said = actual._exist ?? true;
  if (said === true || said === 'true') return true;
  if (said === false || said === 'false') return false;
  throw new Error(`get of ${manifest.type} gave an "_exist" that is neither true nor false`);
}

/** A required property that is really state would never be compared, and so never be set. */
function checkIdentity(resource: DscResource, asked: JsonObject, actual: JsonObject): void {
  if (!resource.isGuessed || resource.lone) return;
  const other = resource.identity.find(
    ({ name }) => actual[name] != null && !satisfies(actual[name], asked[name] ?? actual[name]),
  );
  if (!other) return;
  const remedy = `name those that do in a system's file, as "dsc: {manifest: FILE, key: [PROPERTY]}"`;
  throw new Error(`get gave another "${other.name}", so not all required properties tell instances apart: ${remedy}`);
}

function passesTest(resource: DscResource, desired: JsonObject, got: JsonObject, answer: Answer): boolean {
  const form = resource.manifest.test?.return;
  // Without a form, DSC takes nothing from the program but its success.
  const [state, differing] = documentsIn(resource, 'test', form ? answer : { ...answer, output: JSON.stringify(got) });
  if (form && typeof state._inDesiredState === 'boolean') return state._inDesiredState;
  if (form !== 'stateAndDiff') return satisfies(state, desired);
  if (isList(differing)) return differing.length === 0;
  throw new Error(`test of ${resource.manifest.type} printed no list of the properties that differ`);
}

function documentsIn(resource: DscResource, verb: string, { output, said, status }: Answer): [JsonObject, Json?] {
  if (status !== '0') throw new Error([resource.failure(verb, status), ...complaintsIn(said)].join(': '));
  const whole = printedJson(output);
  const [state, differing] = whole === undefined ? output.trim().split('\n').map(printedJson) : [whole];
  if (isObject(state)) return [state, differing];
  throw new Error(`${verb} of ${resource.manifest.type} printed no JSON object`);
}

/** A resource may trace on stderr, one JSON object a line. */
function complaintsIn(said: string): string[] {
  const complaints = said.split('\n').map((line) => {
    const trace = printedJson(line);
    if (!isObject(trace)) return line.trim();
    return String(trace.error ?? (trace.level === 'ERROR' && isObject(trace.fields) ? trace.fields.message : ''));
  });
  return complaints.filter(Boolean).slice(-3);
}

/** DSC's comparison: lists in any order, and of a map only the keys that are desired. */
function satisfies(found: Json | undefined, wanted: Json): boolean {
  if (isList(wanted) && isList(found)) return equal(wanted.map(canonical).sort(), found.map(canonical).sort());
  if (!isObject(wanted) || !isObject(found)) return equal(found, wanted);
  return Object.entries(wanted).every(([key, value]) => satisfies(found[key], value));
}

function printedJson(text: string): Json | undefined {
  return parsed(text.replace(/^\uFEFF/, ''));
}
