import { memo } from 'react';
import { isAlike } from '../../base/alike';
import { Entry } from './Entry';

/**
 * An entry that is drawn again only if it has changed. Entries are often made afresh, but
 * from the same event objects, so comparing them is far cheaper than drawing them.
 */
export const SettledEntry = memo(Entry, isAlike);
