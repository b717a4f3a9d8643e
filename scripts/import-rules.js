// ESLint rules for the shape of `src`. The usual plugins leave type imports out of cycles, and
// patterns on the text of an import cannot tell `src/settings` from `src/ui/settings`.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import ts from 'typescript';

/** @import { Rule } from 'eslint' */

const ENDINGS = ['.ts', '.tsx', '/index.ts'];

/**
 * The source file that a relative import names. One with a query, such as `?raw`, is data.
 * @param {string} importer
 * @param {string} specifier
 */
function fileOf(importer, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  return ENDINGS.map((ending) => resolve(dirname(importer), specifier + ending)).find(existsSync);
}

/**
 * Visits every way of naming another source file.
 * @param {Rule.RuleContext} context
 * @param {(node: Rule.Node, file: string, isType: boolean) => void} visit
 */
function onImports(context, visit) {
  /** @param {Rule.Node & { source?: { value?: unknown } | null; importKind?: string; exportKind?: string }} node */
  const check = (node) => {
    const specifier = node.source?.value;
    const file = typeof specifier === 'string' && fileOf(context.filename, specifier);
    const isType = node.type.startsWith('TS') || (node.importKind ?? node.exportKind) === 'type';
    if (file) visit(node, file, isType);
  };
  return { '[source]': check };
}

/** @type {Rule.RuleModule} */
const layers = {
  meta: { type: 'problem', schema: false },
  create(context) {
    /** @type {{ root: string; order: string[]; pure: Record<string, string[]> }} */
    const { root, order, pure } = context.options[0];
    /** @param {string} file */
    const placeOf = (file) => {
      const path = relative(root, file)
        .replaceAll(sep, '/')
        .replace(/\.tsx?$/, '');
      const [folder = ''] = path.split('/');
      return { path, folder, depth: order.indexOf(folder) };
    };
    const { folder, depth } = placeOf(context.filename);

    return onImports(context, (node, file, isType) => {
      const other = placeOf(file);
      const isPure = pure[folder]?.some((name) => RegExp(`^${name}$`).test(other.path)) ?? true;
      if (other.depth !== -1 && other.depth < depth) {
        context.report({ node, message: `${folder} may import only from the folders below it.` });
      } else if (other.depth > depth && !isType && !isPure) {
        const message = `${folder} takes only types and pure functions from below. Send a command instead.`;
        context.report({ node, message });
      }
    });
  },
};

/** How long what was read from disk is trusted. An editor keeps ESLint running while files change. */
const FRESH_MS = 30_000;
/** @type {Map<string, { time: number; files: string[] }>} */
const read = new Map();

/** @param {string} file */
function importsOf(file) {
  const known = read.get(file);
  if (known && Date.now() - known.time < FRESH_MS) return known.files;
  const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
  const files = importedFiles.flatMap(({ fileName }) => fileOf(file, fileName) ?? []);
  read.set(file, { time: Date.now(), files });
  return files;
}

/** @type {Rule.RuleModule} */
const noCycle = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const seen = new Set();
    /**
     * @param {string} file
     * @returns {string[] | undefined}
     */
    function wayBack(file) {
      if (file === context.filename) return [file];
      if (seen.has(file)) return undefined;
      seen.add(file);
      for (const next of importsOf(file)) {
        const way = wayBack(next);
        if (way) return [file, ...way];
      }
      return undefined;
    }

    return onImports(context, (node, file) => {
      const way = wayBack(file)?.map((path) => relative(context.cwd, path));
      if (way) context.report({ node, message: `This import leads back here: ${way.join(' → ')}` });
    });
  },
};

export default { rules: { layers, 'no-cycle': noCycle } };
