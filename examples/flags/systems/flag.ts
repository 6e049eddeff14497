import { defineSystem } from 'ordain';

const API = '{{ flags_api }}';

async function request(method: string, api: string, name: string, signal: AbortSignal, body?: object) {
  const url = `${api}/flags/${encodeURIComponent(name)}`;
  const response = await fetch(url, { method, signal, body: body && JSON.stringify(body) });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}`);
  return (await response.json()) as { percent: number };
}

export default defineSystem({
  system: 'flag',
  description: 'A feature flag in a service that speaks HTTP.',
  runs_on: 'controller',
  enumerable: false,
  state: {
    properties: { percent: { type: 'integer', minimum: 0, maximum: 100 }, api: { type: 'string', 'x-input': true } },
  },
  async observe({ keys, inputs, signal }) {
    const flags = keys.map(async (name) => [name, await request('GET', `${inputs(name).api}`, name, signal)]);
    return Object.fromEntries(await Promise.all(flags));
  },
  actions: {
    set: {
      params: { name: { type: 'string' }, api: { type: 'string' }, percent: { type: 'integer' } },
      post: { flag: { $name: { percent: '$percent' } } },
      run: ({ args: { api, name, percent }, signal }) => request('PUT', api, name, signal, { percent }),
    },
    remove: {
      params: { name: { type: 'string' }, api: { type: 'string' } },
      post: { flag: { $name: { exists: false } } },
      run: ({ args: { api, name }, signal }) => request('DELETE', api, name, signal),
    },
  },
  examples: [
    {
      key: 'ordain-example',
      states: [
        { api: API, percent: 1 },
        { api: API, percent: 2 },
        { api: API, exists: false },
      ],
    },
  ],
});
