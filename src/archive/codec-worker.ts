import '../base/plain-http';
import { expose } from 'comlink';
import { codec } from './codec';

expose(codec);
