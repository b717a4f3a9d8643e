import libraries from 'virtual:typescript-libraries';
import { ownedEntry } from '../../runtime/builtin/page/messages';
import { awaitReply, createReplyBuffer } from '../../runtime/builtin/reply-buffer';
import { serve } from '../threads/serve';
import type { Codebase } from './disk';
import { TypeService } from './type-service';

// Only an isolated page has shared memory. Any other has no runtime either, and so no packages.
const buffer = crossOriginIsolated ? createReplyBuffer() : null;

serve(new TypeService(libraries), (snapshot, { ownedStamp }, reader): Codebase => ({
  ...snapshot,
  installed: {
    stamp: ownedStamp,
    read(path) {
      if (!buffer) return null;
      void reader.owned(path, buffer);
      return ownedEntry.parse(awaitReply(buffer));
    },
  },
}));
