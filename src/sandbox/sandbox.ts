// The one place where a task's command starts.
import { randomUUID } from 'node:crypto';
import { realPath } from '../system/files.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import { isSandboxOn } from './availability.ts';
import { type Command, launchOf } from './command-line.ts';
import { type Denial, describeDenials, distinct } from './denials.ts';
import { Enclosure, ownVariables, type Ran, type RunOptions } from './enclosure.ts';
import { knownSecrets, redact } from './leaks.ts';
import { type Denies, listFiles, rulesDenying, type Use } from './policy/deny-rules.ts';
import { isShown, ruleFor, settle } from './policy/paths.ts';
import { type Extras, grantedRules, type Grants, placesOf, policyFor, type SandboxOptions } from './policy/policy.ts';
import { findRegistries, hasTokens } from './policy/registries.ts';
import { openShell, type Shell } from './shell.ts';
import { endMarked } from './strays.ts';

export type { Command, Denial, Grants, Ran, RunOptions, SandboxOptions, Use };

export interface StepOptions extends Grants {
	/** The team's deny rules. */
	denies?: Denies;
	/** For every command. */
	env?: NodeJS.ProcessEnv;
}

/** An agent's step. A server that one command starts answers the next, and everything ends at `close`. */
export interface SandboxStep {
	run(command: Command, options?: RunOptions): Promise<Ran>;
	/** For an agent program. Its commands get the sandbox's variables, never the agent's, and denials on stderr. */
	shell(): Promise<Omit<Shell, 'close'>>;
	close(): Promise<void>;
}

type OneRun = Omit<RunOptions, 'input'> & Grants & { input?: string };

/** The sandbox of one workspace. It starts nothing until a command runs, and reads its options anew for each. */
export class Sandbox {
	/** False when the user goes without. Commands then have all the user's rights, and still end with their step. */
	readonly isOn: boolean;
	readonly #options: SandboxOptions;
	#denials: Denial[] = [];

	constructor(options: SandboxOptions) {
		this.#options = options;
		this.isOn = isSandboxOn(options.env);
	}

	/** Runs one command as a step of its own. It rejects only if the sandbox can't start, with the code `no_sandbox`. */
	run(command: Command, options: OneRun = {}): Promise<Ran> {
		return this.#runAlone(command, options, false);
	}

	/** Like `run`, with the registries' tokens, which its output does not show. The command must run no package's scripts. */
	async install(command: Command, { onOutput, ...options }: OneRun = {}): Promise<Ran> {
		const { project, config, env } = this.#options;
		const secrets = knownSecrets(project, config, env);
		const ran = await this.#runAlone(command, options, true);
		const [stdout, stderr] = [redact(ran.stdout, secrets), redact(ran.stderr, secrets)];
		onOutput?.(stdout, 'stdout');
		onOutput?.(stderr, 'stderr');
		return { ...ran, stdout, stderr };
	}

	/** Whether `install` has any token that `run` lacks. */
	hasTokens(): boolean {
		const { project, env } = this.#options;
		const { home, folders } = placesOf(project, env);
		return this.isOn && hasTokens(findRegistries(home, folders, env), env);
	}

	open({ denies, env, ...grants }: StepOptions = {}): SandboxStep {
		let enclosure: Promise<Enclosure> | undefined;
		let shell: Promise<Shell> | undefined;
		const enclose = async (): Promise<Enclosure> => {
			if (!denies || !this.isOn) return this.#enclose(grants);
			const { stdout } = await this.run(listFiles);
			return this.#enclose({ ...grants, denied: rulesDenying(denies, stdout, policyFor(this.#options, grants).rules) });
		};
		const run: SandboxStep['run'] = async (command, options) =>
			this.#note(
				await (await (enclosure ??= enclose())).run(command, { ...options, env: { ...env, ...options?.env } }),
			);
		const bash = findProgram('bash', this.#options.env);
		return {
			run,
			shell: () =>
				(shell ??= openShell(async ({ args, ...options }) => {
					const ran = await run(bash ? [bash, '--noprofile', '--norc', ...args] : ['/bin/sh', ...args], options);
					if (ran.denials.length > 0) options.onOutput(`\n${describeDenials(ran.denials)}\n`, 'stderr');
					return ran;
				})),
			async close() {
				(await shell?.catch(() => undefined))?.close();
				await (await enclosure?.catch(() => undefined))?.close();
			},
		};
	}

	/** For an agent's own file tools, also with the sandbox off: the workspace, and what `sandbox.read` and `.write` add. */
	allows(path: string, use: Use): boolean {
		const rule = ruleFor(settle(grantedRules(this.#options)).rules, realPath(path));
		return use === 'read' ? isShown(rule) : rule.access === 'write';
	}

	/** What its commands were denied since the last call, to tell the user. */
	takeDenials(): Denial[] {
		return distinct(this.#denials.splice(0));
	}

	#note(ran: Ran): Ran {
		this.#denials.push(...ran.denials);
		return ran;
	}

	#enclose(extras: Extras): Enclosure {
		return new Enclosure(this.#options, this.isOn ? policyFor(this.#options, extras) : undefined);
	}

	async #runAlone(command: Command, { read, write, ...options }: OneRun, isInstaller: boolean): Promise<Ran> {
		if (!this.isOn) return this.#runBare(command, options);
		const enclosure = this.#enclose({ read, write, isInstaller });
		return this.#note(await enclosure.run(command, options).finally(() => enclosure.close()));
	}

	async #runBare(command: Command, { cwd = this.#options.cwd, ...options }: OneRun): Promise<Ran> {
		const mark = randomUUID();
		const env = { ...this.#options.env, ...ownVariables(this.#options, cwd, mark), ...options.env };
		const { program, args } = await launchOf(command, env);
		const { onSpawn } = this.#options;
		const finished = await runProcess(program, args, {
			...options,
			cwd,
			env,
			onSpawn,
			onExit: () => endMarked(mark),
		});
		return { ...finished, denials: [] };
	}
}
