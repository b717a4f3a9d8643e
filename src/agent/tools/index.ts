import { askUser } from './ask-user';
import { browser, takeScreenshot } from './browser';
import { checkErrors } from './check-errors';
import { codeGrep } from './code-grep';
import { codeSearch } from './code-search';
import { readConversationMessage, searchConversations } from './conversations';
import { createDirs } from './create-dirs';
import { getCurrentDatetime } from './datetime';
import { deletePaths } from './delete';
import { dispatchSubagents } from './dispatch-subagents';
import { editFile } from './edit-file';
import { generateImage } from './generate-image';
import { glob } from './glob';
import { listDir } from './list-dir';
import { manageTodos } from './manage-todos';
import {
  carveMemory,
  pinStandingOrder,
  recallMemory,
  unpinStandingOrder,
  writeWhiteboard,
} from './memory';
import { optimizePrompt } from './optimize-prompt';
import { readFile } from './read-file';
import { readFiles } from './read-files';
import { references } from './references';
import { renderWidget } from './render-widget';
import { runCommand } from './run-command';
import { sendEmail } from './send-email';
import { sendNotification } from './send-notification';
import { symbols } from './symbols';
import type { Tool } from './tool';
import { copyPath, movePath } from './transfer';
import { useSkill } from './use-skill';
import { webFetch } from './web-fetch';
import { webSearch } from './web-search';
import { writeFile } from './write-file';

export const TOOLS: readonly Tool[] = [
  readFile,
  readFiles,
  listDir,
  glob,
  codeGrep,
  codeSearch,
  symbols,
  references,
  checkErrors,
  writeFile,
  editFile,
  createDirs,
  movePath,
  copyPath,
  deletePaths,
  runCommand,
  browser,
  takeScreenshot,
  manageTodos,
  askUser,
  dispatchSubagents,
  useSkill,
  getCurrentDatetime,
  optimizePrompt,
  recallMemory,
  carveMemory,
  searchConversations,
  readConversationMessage,
  pinStandingOrder,
  unpinStandingOrder,
  writeWhiteboard,
  webFetch,
  webSearch,
  sendNotification,
  sendEmail,
  generateImage,
  renderWidget,
];
