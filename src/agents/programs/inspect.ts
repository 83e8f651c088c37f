import { findProgram, runProcess } from '../../system/processes.ts';
import type { Surroundings, AgentReport, Failure } from '../agent.ts';
import { brief, missingKey } from '../failures.ts';
import { layoutOf } from '../rules/settings.ts';
import type { Ask, Program } from './types.ts';

export async function inspectProgram(program: Program, context: Surroundings): Promise<AgentReport> {
	const { title, settings, help, tested } = program;
	const path = findProgram(settings.program ?? program.command, context.env);
	if (!path) return { program: title, payer: 'nobody', problem: notInstalled(program) };

	const ask: Ask = async (args, env = context.env) => {
		const { exitCode, stdout, stderr } = await runProcess(path, args, { cwd: context.cwd, env, timeoutMs: 60_000 });
		return { isOk: exitCode === 0, text: `${stdout}\n${stderr}` };
	};
	const [about, usage] = await Promise.all([ask(['--version']), ask(help.args)]);
	const version = about.isOk ? /\d+\.\d+\.\d+\S*/.exec(about.text)?.[0] : undefined;
	const name = version ? `${title} ${version}` : title;
	const refuse = (message: string): AgentReport => ({
		program: name,
		payer: 'nobody',
		problem: incompatible(program, message),
	});
	if (!version) return refuse(`${path} did not print its version: ${brief(about.text) || 'there was no output.'}`);
	if (Number.parseInt(version, 10) > Math.max(1, Number.parseInt(tested.version, 10)))
		return refuse(`${name} is newer than this Fuel supports.`);
	const lacking = help.flags.filter((flag) => !usage.text.includes(flag));
	if (lacking.length > 0) return refuse(`${name} lacks ${lacking.join(', ')}, which Fuel needs.`);

	// It throws for settings that cannot be read, which is better told before a task starts.
	program.denies(layoutOf(context), context.env, path);
	const unset = missingKey(settings.api_key_env, context.env);
	return { program: name, ...(unset ? { payer: 'nobody', problem: unset } : await program.login(context, ask)) };
}

export function notInstalled({ title, settings, tested }: Program): Failure {
	return {
		kind: 'unavailable',
		message: `${title} was not found${settings.program ? ` as ${settings.program}` : ' on PATH'}.`,
		hint: `Install it with \`npm install -g ${tested.name}@${tested.version}\`, or set the agent's program to its path in .fuel/config.yaml.`,
	};
}

export function incompatible({ settings, tested }: Program, message: string): Failure {
	const first = settings.args.length > 0 ? "Check the agent's args, or install" : 'Install';
	const hint = `${first} the tested version: \`npm install -g ${tested.name}@${tested.version}\`.`;
	return { kind: 'unavailable', message, hint };
}

export function loggedOut(message: string, hint: string): Omit<AgentReport, 'program'> {
	return { payer: 'nobody', problem: { kind: 'login', message, hint } };
}
