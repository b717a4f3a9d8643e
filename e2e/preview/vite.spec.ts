import { call, run } from '../support/app';
import { publishedFiles } from '../support/parity';
import { fillRegistry } from '../support/projects';
import { startRegistry } from '../support/registry';
import { browse, clickInFrame, expect, referenceIn, test } from './support';

const TEMPLATE = 'template-react-ts/';

const GROWN = {
  'vite.config.ts': `import tailwind from '@tailwindcss/vite';
    import react from '@vitejs/plugin-react';
    export default { plugins: [react(), tailwind()], resolve: { alias: { '@': '/src' } }, server: { proxy: { '/api': 'http://localhost:3000' } } };`,
  'api.js': `import express from 'express';
    express().get('/api/:name', ({ params }, response) => response.json('Hello, ' + params.name)).listen(3000);`,
  '.env': 'VITE_SHOP=Larks',
  'src/index.css': '@import "tailwindcss";',
  'src/shop.module.css': '.title { color: rgb(1, 2, 3); background: url(./assets/hero.png) }',
  'src/About.tsx': `import { useEffect, useState } from 'react';
    export default function About() {
      const [greeting, setGreeting] = useState('');
      useEffect(() => void fetch('/api/express').then((reply) => reply.json()).then(setGreeting), []);
      return <p>{greeting}</p>;
    }`,
  'src/App.tsx': `import { lazy } from 'react';
    import { BrowserRouter, Link, Route, Routes } from 'react-router';
    import styles from '@/shop.module.css';
    const About = lazy(() => import('@/About'));
    export default function App() {
      return (
        <BrowserRouter>
          <h1 className={styles.title + ' p-7'}>{import.meta.env.VITE_SHOP}</h1>
          <img src="/favicon.svg" alt="Icon" />
          <Link to="/about">About</Link>
          <Routes><Route path="/" element="Welcome" /><Route path="/about" element={<About />} /></Routes>
        </BrowserRouter>
      );
    }`,
};

const edit = (path: string, old: string, text: string) =>
  call('edit_file', { path, edits: [{ old, new: text }] });

test("Vite itself serves create-vite's React app, and then one with Tailwind, routes and an API @extended", async ({
  app,
  preview,
}) => {
  // On a first run, real npm downloads the packages.
  test.setTimeout(480_000);
  const { frame } = preview;
  const registry = await startRegistry();
  await fillRegistry(registry, 'vite-app');
  const template = Object.entries(publishedFiles('create-vite@9.4.1'))
    .filter(([path]) => path.startsWith(TEMPLATE))
    .map(([path, content]) => [path.slice(TEMPLATE.length).replace(/^_/, '.'), content]);
  await app.open(Object.fromEntries(template), { config: { npmRegistry: registry.url } });
  await app.setMode('Full');

  const [installed, , opened] = await preview.turn(
    run('npm install'),
    run('npm run dev'),
    browse('navigate', { url: 'localhost:5173' }),
  );
  expect(installed).toContain('exit 0');
  expect(opened).not.toContain('[error]');
  const counter = referenceIn(opened, 'button "Count is 0"');
  await expect(frame.locator('img.base')).not.toHaveJSProperty('naturalWidth', 0);
  const iconWidth = () =>
    frame
      .locator('use')
      .first()
      .evaluate((use) => use.getBBox().width);
  await expect.poll(iconWidth).toBeGreaterThan(0);

  await test.step('an edit keeps the state, and an error names its line in the source', async () => {
    const [, , updated, thrown] = await preview.turn(
      browse('click', { element: counter }),
      edit('src/App.tsx', 'setCount((count) => count + 1)}\n        >', 'count.at(1)}\n>New'),
      browse('wait', { text: 'New Count' }),
      browse('click', { element: counter }),
    );
    expect(updated).toContain('button "New Count is 1"');
    expect(thrown).toMatch(/count\.at is not a function\n.*\(src\/App\.tsx:27:\d+\)\n[^ ]/);
  });

  await test.step('a build error shows until it is mended', async () => {
    await preview.turn(edit('src/App.tsx', '<h1>', '<h1 <'));
    await expect(preview.problem).toContainText('[plugin:vite');
    const [broken] = await preview.turn(browse('read'), edit('src/App.tsx', '<h1 <', '<h1>'));
    expect(broken).toMatch(/Build error:\n[^]*src\/App\.tsx/);
    await expect(preview.problem).toBeHidden();
    const [log] = await preview.turn(browse('console'));
    expect(log).toContain('[error, before the last edit] Uncaught TypeError');
  });

  await test.step('the grown app', async () => {
    await preview.turn(
      run('kill 101; npm install tailwindcss @tailwindcss/vite react-router express'),
      {
        calls: Object.entries(GROWN).map(([path, content]) => ({
          name: 'write_file',
          input: { path, content },
        })),
      },
      run('node api.js &'),
      run('npm run dev'),
      browse('navigate', { url: 'localhost:5173' }),
    );
    const title = frame.getByRole('heading', { name: 'Larks' });
    await expect(title).toHaveCSS('color', 'rgb(1, 2, 3)');
    await expect(title).toHaveCSS('padding', '28px');
    await expect(title).toHaveCSS('background-image', /^url\("blob:/);
    await expect(frame.getByRole('img')).not.toHaveJSProperty('naturalWidth', 0);

    await clickInFrame(frame.getByRole('link', { name: 'About' }));
    await expect(preview.address).toHaveValue('/about');
    await expect(frame.getByText('Hello, express')).toBeVisible();
    await preview.turn(edit('src/App.tsx', 'p-7', 'p-9'));
    await expect(title).toHaveCSS('padding', '36px');
    await app.button('Reload').click();
    await expect(frame.getByText('Hello, express')).toBeVisible();
  });
  registry.close();
});
