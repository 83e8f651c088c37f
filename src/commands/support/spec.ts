import type { Project } from '../../project/project.ts';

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

export const groups = ['Plan', 'Change plans', 'Run', 'See the work', 'Change the work', 'Connect and set up'] as const;

/** One definition feeds the parser, the help and shell completion. */
export interface CommandSpec {
	/** May be several words, as in `plan check`. */
	readonly name: string;
	/** A command without a group is left out of the help. */
	readonly group?: (typeof groups)[number];
	readonly summary: string;
	readonly details?: string;
	/** In the order in which they are typed. */
	readonly args?: Readonly<Record<string, ArgumentSpec>>;
	readonly options?: Readonly<Record<string, OptionSpec>>;
	readonly examples?: readonly string[];
	/** A writing command is refused inside a run, except with `--dry-run`. */
	readonly writes: boolean;
	readonly load: () => Promise<CommandModule>;
}

export interface CommandModule {
	/** Returns the exit code, or nothing for 0. */
	run(invocation: never): Promise<number | void> | number | void;
}

type Value<Spec> = Spec extends { range: object }
	? number
	: Spec extends { choices: readonly (infer Choice)[] }
		? Choice
		: string;

type Argument<Spec> = Spec extends { multiple: true }
	? Value<Spec>[]
	: Spec extends { optional: true }
		? Value<Spec> | undefined
		: Value<Spec>;

type Option<Spec> = Spec extends { value: string }
	? Spec extends { multiple: true }
		? Value<Spec>[] | undefined
		: Value<Spec> | undefined
	: boolean;

export interface Invocation<Spec extends CommandSpec> {
	args: { [Name in keyof Spec['args']]: Argument<Spec['args'][Name]> };
	options: { [Name in keyof Spec['options']]: Option<Spec['options'][Name]> };
	project: Project;
	/** Relative paths in arguments start here. */
	cwd: string;
	json: boolean;
}

export function command<const Spec extends CommandSpec>(spec: Spec): Spec {
	return spec;
}

export const globalOptions = {
	json: { help: 'Print JSON' },
	cwd: { value: 'DIR', complete: 'folder', help: 'Run as if started in DIR' },
	help: { short: 'h', help: 'Show this help' },
} as const satisfies Record<string, OptionSpec>;
