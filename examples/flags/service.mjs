// A service for the example to manage: node service.mjs [PORT]
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const flags = new Map([['/flags/checkout', { percent: 5 }]]);

const server = createServer(async (request, response) => {
  const { method, url } = request;
  if (method === 'PUT') flags.set(url, await json(request));
  const flag = flags.get(url);
  if (method === 'DELETE') flags.delete(url);
  response.writeHead(flag ? 200 : 404).end(JSON.stringify(flag ?? {}));
});
server.listen(Number(process.argv[2] ?? 8477), '127.0.0.1', () => console.log(server.address().port));
