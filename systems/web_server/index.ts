import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { TEXT } from '../shared/contracts.ts';
import { normalize } from './normalize.ts';

export const webServer: SystemDefinition = defineSystem({
  system: 'web_server',
  description: 'A site that the host serves over HTTP, whichever server does it.',
  enumerable: false,
  state: {
    properties: {
      names: {
        type: 'array',
        items: TEXT,
        description:
          'The host names that it answers to; `*.example.com` is any below that. Without any, it answers to all that no other site on its port does.',
        examples: [['shop.example.com']],
      },
      port: { type: 'integer', minimum: 1, maximum: 65535, default: 80, description: 'The port, on every address.' },
      root: { ...TEXT, description: 'The folder whose files it serves.', examples: ['/srv/shop'] },
      upstream: {
        ...TEXT,
        description: 'In place of `root`, the HTTP server to pass requests to: `HOST:PORT` or `http://HOST:PORT/PATH`.',
        examples: ['127.0.0.1:3000'],
      },
    },
  },
  normalize,
});
