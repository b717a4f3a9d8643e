import { compareWithNode } from './compare';
import { SUITES } from './suites';

// It starts a process for each of its many files.
const SLOW = '@fastify/merge-json-schemas';

compareWithNode(
  'suites',
  SUITES.map((suite) => ({ ...suite, isQuick: !suite.name.startsWith(SLOW) })),
);
