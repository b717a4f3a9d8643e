import ts from 'typescript';
import { absolutePathOf, isWithin, parentOf } from '../../fs/paths';
import { isBuildOutput, isScript } from '../file-kinds';
import { Compilation, type Environment } from './compilation';
import { defaultConfiguration, readConfiguration } from './configuration';
import { pathOf } from './host';

/** Past this, files outside any configuration are taken up one at a time, as they are asked about. */
const MAX_LOOSE_LENGTH = 10_000_000;

const CONFIG_FILE = /(?:^|\/)[tj]sconfig\.json$/;

/** All of a project's compilations. */
export class Solution {
  private configured = new Map<string, Compilation>();
  private readonly loose: Compilation;
  private layout = -1;
  /** Whether `loose` holds every script that no configuration includes. */
  isWhole = true;

  constructor(readonly environment: Environment) {
    this.loose = new Compilation(null, defaultConfiguration([]), environment);
  }

  /** Call it after the disk has moved. */
  refresh(): void {
    const { disk, host } = this.environment;
    if (this.layout === disk.layout) return;
    this.layout = disk.layout;

    const previous = this.configured;
    this.configured = new Map();
    const pending = new Set(disk.paths.filter((path) => CONFIG_FILE.test(path)));
    for (const path of pending) {
      if (!host.fileExists(absolutePathOf(path))) continue;
      const config = readConfiguration(path, host, disk.manifests);
      const compilation = previous.get(path) ?? new Compilation(path, config, this.environment);
      compilation.reconfigure(config);
      this.configured.set(path, compilation);
      for (const referenced of referencesOf(compilation)) pending.add(referenced);
    }
    for (const [path, compilation] of previous) {
      if (!this.configured.has(path)) compilation.dispose();
    }
    this.gatherLoose();
  }

  /** What `tsc -b` would build from a folder: its nearest configuration, or else the topmost below. */
  startingFrom(folder: string): Compilation[] {
    const entries = [...this.configured.keys()].filter((path) => CONFIG_FILE.test(path));
    const holds = (config: string, path: string): boolean => isWithin(path, parentOf(config));
    const nearest = entries
      .filter((config) => holds(config, folder))
      .sort((a, b) => b.length - a.length)
      .slice(0, 1);
    const topmost = entries.filter(
      (config) =>
        isWithin(config, folder) &&
        !entries.some((other) => parentOf(other) !== parentOf(config) && holds(other, config)),
    );
    const paths = new Set(nearest.length > 0 ? nearest : topmost);
    const compilations: Compilation[] = [];
    for (const path of paths) {
      const compilation = this.configured.get(path);
      if (!compilation) continue;
      compilations.push(compilation);
      for (const referenced of referencesOf(compilation)) paths.add(referenced);
    }
    return compilations.length > 0 || this.loose.config.fileNames.length === 0
      ? compilations
      : [this.loose];
  }

  all(): Compilation[] {
    return [...this.configured.values(), this.loose].filter(
      ({ config }) => config.fileNames.length > 0,
    );
  }

  /** The compilation that a script is checked in. */
  ownerOf(path: string): Compilation {
    const fileName = absolutePathOf(path);
    const near = this.startingFrom(parentOf(path));
    const lists = ({ config }: Compilation): boolean => config.fileNames.includes(fileName);
    const owner =
      [...near, ...this.configured.values()].find(lists) ??
      near.find((compilation) => compilation.fileAt(path));
    if (owner) return owner;

    const { config } = this.loose;
    if (!lists(this.loose)) {
      this.loose.reconfigure({ ...config, fileNames: [...config.fileNames, fileName] });
    }
    return this.loose;
  }

  dispose(): void {
    for (const compilation of [...this.configured.values(), this.loose]) compilation.dispose();
  }

  private gatherLoose(): void {
    const { disk, host } = this.environment;
    const configs = [...this.configured.values()].map(({ config }) => config);
    const included = new Set(configs.flatMap(({ fileNames }) => fileNames.map(pathOf)));
    const paths = disk.paths.filter(
      (path) =>
        isScript(path) &&
        !isBuildOutput(path) &&
        !included.has(path) &&
        host.fileExists(absolutePathOf(path)),
    );
    const length = paths.reduce((sum, path) => sum + (disk.textOf(path)?.length ?? 0), 0);
    this.isWhole = length <= MAX_LOOSE_LENGTH;
    const aliased = configs.find(({ options }) => options.paths);
    this.loose.reconfigure(defaultConfiguration(this.isWhole ? paths : [], aliased?.options));
  }
}

function referencesOf({ config }: Compilation): string[] {
  return (config.projectReferences ?? []).map((each) =>
    pathOf(ts.resolveProjectReferencePath(each)),
  );
}
