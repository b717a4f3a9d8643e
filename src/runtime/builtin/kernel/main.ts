import { expose } from 'comlink';
import { createKernel, type Scripts } from './kernel';
import { PageLink } from './page-link';

onmessage = ({ data: scripts, ports: [calls, events] }: MessageEvent<Scripts>) => {
  if (calls && events) expose(createKernel(scripts, new PageLink(events)), calls);
};
