import type { Project } from '../../project/project.ts';
import { Tracker } from '../../tracker/tracker.ts';
import type { ParsedArguments } from './arguments.ts';
import type { CommandSpec } from './spec.ts';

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

export interface Invocation<Spec extends Partial<CommandSpec> = object> {
	args: { [Name in keyof Spec['args']]: Argument<Spec['args'][Name]> };
	options: { [Name in keyof Spec['options']]: Option<Spec['options'][Name]> };
	tracker: Tracker;
	project: Project;
	/** Relative paths in arguments start here. */
	cwd: string;
	json: boolean;
}

/** Nothing stands for 0. */
type ExitCode = Promise<number | void> | number | void;

export interface Command extends CommandSpec {
	run(call: ParsedArguments & Pick<Invocation, 'cwd' | 'json'>): ExitCode;
}

/** A group is a file that exports `group`, its heading in the help, and a list of these as `commands`, and that scripts/build.js names. */
export function command<const Args extends CommandSpec['args'], const Options extends CommandSpec['options']>(
	spec: CommandSpec & {
		args?: Args;
		options?: Options;
		run(invocation: Invocation<{ args: Args; options: Options }>): ExitCode;
	},
): Command {
	return {
		...spec,
		run(call) {
			const tracker = new Tracker({ cwd: call.cwd, env: process.env });
			// The parser built the arguments from the same definition that gives them their types.
			return spec.run({ ...call, tracker, project: tracker.project } as Invocation<{
				args: Args;
				options: Options;
			}>);
		},
	};
}
