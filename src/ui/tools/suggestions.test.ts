import { expect, test } from 'vitest';
import { Branch } from '../../fs/branch';
import { writeFiles } from '../../shell/project.fixture';
import { suggestionsIn } from './suggestions';

test('a server or a file that cannot be used is named, and the others are suggested', async () => {
  const project = new Branch();
  const mcpServers = { old: { command: 'node', envFile: '.env' }, files: { command: 'node' } };
  await writeFiles(project, {
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.cursor/mcp.json': '{\n"mcpServers": NaN }',
  });
  expect(await suggestionsIn(project.tree, (hash) => project.read(hash))).toMatchObject({
    suggestions: [{ name: 'files' }],
    faults: [
      expect.stringMatching(/^\.mcp\.json: old has envFile/),
      expect.stringMatching(/^\.cursor\/mcp\.json: .* on line 2/),
    ],
  });
});
