import ts from 'typescript';
import { absolutePathOf } from '../../fs/paths';
import type { Disk } from './disk';
import { LIBRARY_FOLDER, type Host } from './host';

export interface Environment {
  readonly disk: Disk;
  readonly host: Host;
  /** Lets compilations share the files that they have parsed. */
  readonly registry: ts.DocumentRegistry;
}

export interface Verdict {
  readonly diagnostics: readonly ts.Diagnostic[];
  /** The kind of error that kept types from being checked. */
  readonly stoppedBy?: 'syntax' | 'configuration';
}

/** The program of one configuration, kept up as files change. */
export class Compilation {
  private current: ts.LanguageService | undefined;
  /** Holds on to the parsed files until the next service has taken them over. */
  private retired: ts.LanguageService | undefined;
  private builder: ts.SemanticDiagnosticsBuilderProgram | undefined;

  constructor(
    /** The path of its configuration file, or `null` for the files that none includes. */
    readonly configPath: string | null,
    public config: ts.ParsedCommandLine,
    private readonly environment: Environment,
  ) {}

  /** A service remembers how imports resolved, so a new layout takes a new one. */
  reconfigure(config: ts.ParsedCommandLine): void {
    this.config = config;
    this.retired = this.current ?? this.retired;
    this.current = undefined;
  }

  get service(): ts.LanguageService {
    if (!this.current) {
      this.current = ts.createLanguageService(this.serviceHost(), this.environment.registry);
      this.current.getProgram();
      this.retired?.dispose();
      this.retired = undefined;
    }
    return this.current;
  }

  get program(): ts.Program {
    const program = this.service.getProgram();
    if (!program) throw new Error('TypeScript could not read this project.');
    return program;
  }

  fileAt(path: string): ts.SourceFile | undefined {
    return this.program.getSourceFile(absolutePathOf(path));
  }

  /** What `tsc --noEmit` reports, stage by stage as it does, less what `counts` rejects. */
  check(counts: (diagnostic: ts.Diagnostic) => boolean): Verdict {
    const { program, config } = this;
    const parsing = ts.getConfigFileParsingDiagnostics(config).filter(counts);
    const { declaration, composite } = config.options;
    const stages: [() => readonly ts.Diagnostic[], Verdict['stoppedBy']?][] = [
      [() => program.getSyntacticDiagnostics(), 'syntax'],
      [
        () => [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()],
        'configuration',
      ],
      [() => this.typeErrors(program)],
      [() => ((declaration ?? composite) ? this.declarationErrors(program) : [])],
    ];
    for (const [stage, stoppedBy] of stages) {
      const found = stage().filter(counts);
      if (found.length > 0) return { diagnostics: [...parsing, ...found], stoppedBy };
    }
    return { diagnostics: parsing };
  }

  dispose(): void {
    this.current?.dispose();
    this.retired?.dispose();
  }

  /** Checks again only the files that a change can have affected. */
  private typeErrors(program: ts.Program): readonly ts.Diagnostic[] {
    if (this.builder?.getProgram() !== program) {
      this.builder = ts.createSemanticDiagnosticsBuilderProgram(program, {}, this.builder);
      // Otherwise the first edit of each file would count as a change to what it exports.
      this.builder.state.useFileVersionAsSignature = false;
    }
    return this.builder.getSemanticDiagnostics();
  }

  private declarationErrors(program: ts.Program): readonly ts.Diagnostic[] {
    return (this.builder ?? program).getDeclarationDiagnostics();
  }

  private serviceHost(): ts.LanguageServiceHost {
    const { disk, host } = this.environment;
    const { options, fileNames, projectReferences } = this.config;
    return {
      ...host,
      useCaseSensitiveFileNames: () => true,
      useSourceOfProjectReferenceRedirect: () => true,
      getCompilationSettings: () => options,
      getProjectReferences: () => projectReferences,
      getScriptFileNames: () => fileNames,
      getDefaultLibFileName: () => `${LIBRARY_FOLDER}/${ts.getDefaultLibFileName(options)}`,
      getProjectVersion: () => String(disk.revision),
      // A text is its own version: an unchanged one is the same string, and compares at once.
      getScriptVersion: (fileName) => host.readFile(fileName) ?? '',
      getScriptSnapshot(fileName) {
        const text = host.readFile(fileName);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    };
  }
}
