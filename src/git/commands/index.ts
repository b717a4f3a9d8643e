import type { Subcommand } from '../git';
import { add } from './add';
import { apply } from './apply';
import { blame } from './blame';
import { branch } from './branch';
import { checkIgnore } from './check-ignore';
import { cherryPick, revert } from './cherry-pick';
import { clean } from './clean';
import { commit } from './commit';
import { config } from './config';
import { describe } from './describe';
import { diff } from './diff';
import { fetch } from './fetch';
import { formatPatch } from './format-patch';
import { grep } from './grep';
import { init } from './init';
import { log, reflog, revList, shortlog } from './log';
import { lsFiles } from './ls-files';
import { merge } from './merge';
import { mv } from './mv';
import { pull } from './pull';
import { push } from './push';
import { rebase } from './rebase';
import { REMOTE_COMMANDS } from './remote';
import { reset } from './reset';
import { restore } from './restore';
import { mergeBaseCommand, revParse } from './rev-parse';
import { rm } from './rm';
import { show } from './show';
import { STASH_COMMANDS } from './stash';
import { status } from './status';
import { checkout, switchCommand } from './switch';
import { tag } from './tag';
import { updateIndex } from './update-index';

/** By name, which is one word or two. */
export const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map(
  Object.entries({
    add,
    apply,
    blame,
    branch,
    'check-ignore': checkIgnore,
    checkout,
    'cherry-pick': cherryPick,
    clean,
    commit,
    config,
    describe,
    diff,
    fetch,
    'format-patch': formatPatch,
    grep,
    init,
    log,
    'ls-files': lsFiles,
    merge,
    'merge-base': mergeBaseCommand,
    mv,
    pull,
    push,
    rebase,
    reflog,
    ...REMOTE_COMMANDS,
    reset,
    restore,
    'rev-list': revList,
    'rev-parse': revParse,
    revert,
    rm,
    shortlog,
    show,
    ...STASH_COMMANDS,
    status,
    switch: switchCommand,
    tag,
    'update-index': updateIndex,
  }),
);
