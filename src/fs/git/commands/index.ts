import type { Subcommand } from '../git';
import { add } from './add';
import { apply } from './apply';
import { branch } from './branch';
import { checkout } from './checkout';
import { clean } from './clean';
import { commit } from './commit';
import { config } from './config';
import { diff } from './diff';
import { fetch } from './fetch';
import { grep } from './grep';
import { init } from './init';
import { log, revList } from './log';
import { lsFiles } from './ls-files';
import { merge } from './merge';
import { mv } from './mv';
import { pull } from './pull';
import { push } from './push';
import { reflog } from './reflog';
import { REMOTE_COMMANDS } from './remote';
import { reset } from './reset';
import { restore } from './restore';
import { mergeBaseCommand, revParse } from './rev-parse';
import { rm } from './rm';
import { show } from './show';
import { STASH_COMMANDS } from './stash';
import { status } from './status';
import { switchCommand } from './switch';
import { tag } from './tag';
import { updateIndex } from './update-index';

/** By name, which is one word or two. */
export const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map(
  Object.entries({
    add,
    apply,
    branch,
    checkout,
    clean,
    commit,
    config,
    diff,
    fetch,
    grep,
    init,
    log,
    'ls-files': lsFiles,
    merge,
    'merge-base': mergeBaseCommand,
    mv,
    pull,
    push,
    reflog,
    ...REMOTE_COMMANDS,
    reset,
    restore,
    'rev-list': revList,
    'rev-parse': revParse,
    rm,
    show,
    ...STASH_COMMANDS,
    status,
    switch: switchCommand,
    tag,
    'update-index': updateIndex,
  }),
);
