import { readFileSync } from 'node:fs';
import { packagePath } from '../../system/package.ts';

/** What a shell completes a value from. `work` is tasks and epics. */
export type Completion = 'task' | 'epic' | 'work' | 'plan' | 'run' | 'file' | 'folder';

interface ValueSpec {
	readonly choices?: readonly string[];
	readonly complete?: Completion;
}

export interface OptionSpec extends ValueSpec {
	readonly help: string;
	readonly short?: string;
	/** The placeholder in the help. An option without one is a flag. */
	readonly value?: string;
	readonly multiple?: boolean;
	/** Makes the value a number within these bounds: a whole one, unless `fractional`. */
	readonly range?: { readonly min: number; readonly max?: number; readonly fractional?: boolean };
}

export interface ArgumentSpec extends ValueSpec {
	readonly optional?: boolean;
	readonly multiple?: boolean;
}

/** One definition feeds the parser, the help and shell completion. */
export interface CommandSpec {
	/** May be several words, as in `plan check`. */
	readonly name: string;
	readonly summary: string;
	readonly details?: string;
	/** In the order in which they are typed. */
	readonly args?: Readonly<Record<string, ArgumentSpec>>;
	readonly options?: Readonly<Record<string, OptionSpec>>;
	readonly examples?: readonly string[];
	/** A writing command is refused inside a run, except with `--dry-run`. */
	readonly writes: boolean;
}

export interface CatalogEntry extends CommandSpec {
	/** Its heading in the help. A command without one is left out. */
	readonly group?: string;
	/** The built file that has its handler, from `dist`. */
	readonly module: string;
}

/** Every definition, in the order of the help. The build lists them, so that no group is loaded to find a command. */
export function readCatalog(): CatalogEntry[] {
	return JSON.parse(readFileSync(packagePath('dist/commands.json'), 'utf8'));
}

export const globalOptions = {
	json: { help: 'Print JSON' },
	cwd: { value: 'DIR', complete: 'folder', help: 'Run as if started in DIR' },
	help: { short: 'h', help: 'Show this help' },
} as const satisfies Record<string, OptionSpec>;
