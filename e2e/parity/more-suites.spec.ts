import { compareWithNode } from './compare';
import { published } from './suites';

// Left to find its own files, Node 22 and later would also run these packages' type tests. avvio's
// tests of timeouts race timers a few milliseconds apart, so a busy machine can fail them.
const SCRIPTS_ONLY = "node --test $(find test -name '*.test.js' ! -name '*timeout*')";

const SUBJECTS = [
  published('qs@6.17.2', "tape 'test/**/*.js'", 2267),
  published('split2@4.2.0', 'tape test.js', 59),
  published('secure-json-parse@4.1.1', "tape 'test/*.test.js'", 99),
  published('fast-uri@4.2.4', "tape 'test/*.test.js'", 3420),
  published('json-schema-traverse@1.0.0', 'mocha spec', 10),
  published('process-warning@6.0.0', 'node --test', 26),
  published('pino-abstract-transport@3.0.0', 'node --test test/*.test.js', 29),
  published('light-my-request@6.6.0', 'node --test', 147),
  published('avvio@10.0.0', SCRIPTS_ONLY, 317),
  published('find-my-way@9.10.2', SCRIPTS_ONLY, 562),
];

compareWithNode('more-suites', SUBJECTS);
