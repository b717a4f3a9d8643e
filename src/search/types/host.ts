import ts from 'typescript';
import {
  absolutePathOf,
  isWithin,
  nameOf,
  parentOf,
  PROJECT_ROOT,
  projectPathOf,
} from '../../fs/paths';
import type { Disk } from './disk';

export const LIBRARY_FOLDER = '/typescript';

/** The standard libraries' texts, by names such as `lib.dom.d.ts`. */
export type Libraries = Readonly<Partial<Record<string, string>>>;

export type Host = Required<
  Pick<
    ts.LanguageServiceHost,
    | 'getCurrentDirectory'
    | 'fileExists'
    | 'directoryExists'
    | 'getDirectories'
    | 'readDirectory'
    | 'readFile'
    | 'realpath'
  >
>;

/** A normal path, or the name as it is for a standard library. */
export function pathOf(fileName: string): string {
  return projectPathOf(fileName) ?? fileName;
}

/** The compiler's file system. What `isHidden` picks does not exist in it. */
export function hostOver(
  disk: Disk,
  libraries: Libraries,
  isHidden: (path: string) => boolean = () => false,
): Host {
  function locate(fileName: string): string | undefined {
    if (!isWithin(fileName, PROJECT_ROOT)) return undefined;
    const path = disk.realPathOf(pathOf(fileName));
    return path === undefined || isHidden(path) || isHidden(pathOf(fileName)) ? undefined : path;
  }

  function library(fileName: string): string | undefined {
    return parentOf(fileName) === LIBRARY_FOLDER ? libraries[nameOf(fileName)] : undefined;
  }

  function kindOf(fileName: string): ReturnType<Disk['kindOf']> {
    if (library(fileName) !== undefined) return 'file';
    const path = locate(fileName);
    return path === undefined ? undefined : disk.kindOf(path);
  }

  function entriesOf(folder: string): { files: string[]; directories: string[] } {
    const path = locate(folder);
    const names = path === undefined ? [] : disk.namesIn(path).sort();
    return {
      files: names.filter((name) => kindOf(`${folder}/${name}`) === 'file'),
      directories: names.filter((name) => kindOf(`${folder}/${name}`) === 'directory'),
    };
  }

  function realpath(fileName: string): string {
    const path = locate(fileName);
    return path === undefined ? fileName : absolutePathOf(path);
  }

  return {
    getCurrentDirectory: () => PROJECT_ROOT,
    fileExists: (fileName) => kindOf(fileName) === 'file',
    directoryExists: (fileName) => kindOf(fileName) === 'directory',
    getDirectories: (folder) => entriesOf(folder).directories,
    readDirectory: (folder, extensions, excludes, includes, depth) =>
      ts.matchFiles(
        folder,
        extensions,
        excludes,
        includes,
        true,
        PROJECT_ROOT,
        depth,
        entriesOf,
        realpath,
      ),
    readFile(fileName) {
      const path = locate(fileName);
      return path === undefined ? library(fileName) : disk.textOf(path);
    },
    realpath,
  };
}
