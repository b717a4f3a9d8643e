import { expose } from 'comlink';
import { compare } from './compare';

expose(compare);
