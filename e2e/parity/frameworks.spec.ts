import { test } from '@playwright/test';
import { compareWithNode, type Subject } from './compare';
import { JEST, VITE, VITEST } from './subjects';

const VITE_TOOLS = [VITE, VITEST];

const OTHERS: Subject[] = [
  JEST,
  {
    name: 'express',
    files: () => ({
      'public/hello.txt': 'hello',
      'check.js': `
        const express = require('express');
        const app = express().use(express.json(), express.static('public'));
        app.post('/items/:id', ({ params, body }, response) => response.status(201).json({ ...params, ...body }));
        const server = app.listen(0, async () => {
          const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"a":1}' };
          for (const [path, init] of [['items/7', post], ['hello.txt']]) {
            const response = await fetch('http://localhost:' + server.address().port + '/' + path, init);
            console.log('got', response.status, response.headers.get('content-type'), await response.text());
            if (!response.ok) process.exitCode = 1;
          }
          server.close();
        });`,
    }),
    line: 'node check.js',
    verdict: /^got .*/gm,
    expected: /201 application\/json.*{"id":"7","a":1}\n.*200 text\/plain.* hello/,
    fault: ['check.js', 'app.post', 'app.put'],
  },
  {
    name: 'express with curl',
    files: () => ({
      'server.js': `
        const server = require('express')()
          .get('/sum/:a/:b', ({ params }, response) => response.json({ sum: +params.a + +params.b }))
          .listen(0, () => require('fs').writeFileSync('port', String(server.address().port)));`,
    }),
    line: `rm -f port; node server.js > /dev/null & until [ -s port ]; do sleep 0.1; done
      curl -s "localhost:$(cat port)/sum/1/2" > reply; kill $!; cat reply; grep -q ':3}' reply`,
    verdict: /{"sum".*?}/g,
    expected: /{"sum":3}/,
    fault: ['server.js', '+ +params.b', '- +params.b'],
  },
];

test.describe('frameworks', () => compareWithNode('frameworks', OTHERS));
test.describe('with Vite 7, on esbuild and Rollup @extended', () =>
  compareWithNode('frameworks', VITE_TOOLS));
test.describe('with Vite 8, on Rolldown', () => compareWithNode('rolldown', VITE_TOOLS));
