import { compareWithNode } from './compare';
import { SUITES } from './suites';

const [first, ...others] = SUITES;

compareWithNode('suites', [{ ...first, isQuick: true }, ...others]);
