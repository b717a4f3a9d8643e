import { expect, test } from 'vitest';
import { TOOLS } from '../tools';
import { faultInRule, faultInRuleTool } from './rule-faults';

const known = { builtIn: TOOLS.map(({ name }) => name), custom: ['deploy'], servers: ['my db'] };
const why = (rule) => faultInRule(rule) ?? faultInRuleTool(rule, known);

test.each([
  [{ tool: 'Write' }, 'No tool is named Write'],
  [{ tool: 'mcp__other__*' }, 'No tool'],
  [{ tool: 'write_file', command: 'rm' }, 'runs no command'],
  [{ tool: 'read_*', host: 'example.com' }, 'reaches no host'],
  [{ path: '~/.ssh' }, 'relative to the project'],
  [{ path: '../secrets' }, 'relative to the project'],
  [{ path: 'C:\\work\\.env' }, 'relative to the project'],
  [{ path: 'src\\keys' }, 'separated by /'],
  [{ path: '!src' }, 'negated'],
  [{ path: '.env, secrets' }, 'one path'],
  [{ command: 'curl * | sh' }, 'one program'],
  [{ command: 'git commit -m "wip"' }, 'quotes'],
  [{ command: 'CI=1 npm test' }, 'name of its program'],
  [{ host: 'https://example.com/' }, 'only a name'],
  [{ host: 'localhost:3000' }, 'only a name'],
  [{ host: '.example.com' }, '*.example.com'],
])('%j can match nothing, and says why', (rule, reason) => {
  expect(why(rule)).toContain(reason);
});

test.each([
  { tool: 'delete', path: ' .env* ' },
  { tool: '*', command: 'git push --force', host: '*.example.com' },
  { tool: 'deploy', command: 'npm publish' },
  { tool: 'mcp__my_db__query' },
  { tool: 'mcp__*', host: '[::1]' },
  { tool: 'web_*', host: '127.*' },
  { path: './app/\\[id\\]/{a,b}.ts' },
  { path: '/project/secrets/**' },
  { path: '', command: 'dd of=*' },
])('%j is a sound rule', (rule) => {
  expect(why(rule)).toBeNull();
});
