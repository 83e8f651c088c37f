// One raised wall. Its commands share a loopback and a /tmp, and all that they started ends when it closes.
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import type { Readable } from 'node:stream';
import { errorMessage, FuelError } from '../system/errors.ts';
import { findProgram, type Finished } from '../system/processes.ts';
import { findObstacle, refusal } from './availability.ts';
import { type Command, launchOf } from './command-line.ts';
import { type Denial, findDenials } from './denials.ts';
import { type Keeper, startKeeper } from './keeper.ts';
import { type Network, openNetwork } from './network.ts';
import type { Policy, SandboxOptions } from './policy/policy.ts';
import type { Stream } from './programs/protocol.ts';
import { endMarked, markVariable } from './strays.ts';
import { linuxWall } from './walls/linux.ts';
import { macosWall } from './walls/macos.ts';
import type { Wall } from './walls/wall.ts';

export interface RunOptions {
	cwd?: string;
	/** Added to the sandbox's own, and filtered like them. */
	env?: NodeJS.ProcessEnv;
	input?: string | Readable;
	/** Aborting stops the command. It does not reject. */
	signal?: AbortSignal;
	timeoutMs?: number;
	/** Takes the output as it comes, which is then not kept. */
	onOutput?: (text: string, stream: Stream) => void;
}

export interface Ran extends Finished {
	denials: Denial[];
}

interface Raised {
	keeper: Keeper;
	wall: Wall;
	network: Network;
}

const searchedCharacters = 100_000;

export class Enclosure {
	readonly #options: SandboxOptions;
	/** Undefined with the sandbox off. */
	readonly #policy: Policy | undefined;
	readonly #mark = randomUUID();
	readonly #refusedHosts: string[] = [];
	#raised: Promise<Raised> | undefined;
	#isClosed = false;

	constructor(options: SandboxOptions, policy: Policy | undefined) {
		this.#options = options;
		this.#policy = policy;
	}

	async run(command: Command, options: RunOptions = {}): Promise<Ran> {
		const { cwd = this.#options.cwd, input, timeoutMs, onOutput } = options;
		const policy = this.#policy;
		const { keeper, wall, network } = await this.#standing();
		const more = { ...ownVariables(this.#options, cwd, this.#mark), ...options.env };
		const { env, withheld } = policy?.variables(more) ?? { env: { ...this.#options.env, ...more }, withheld: [] };
		const { program, args } = await launchOf(command, env);
		const limit = timeoutMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeoutMs));
		const kept = { stdout: '', stderr: '' };
		const refusedBefore = this.#refusedHosts.length;
		let output = '';
		const exit = await keeper.run(
			{ program, args, cwd, env: { ...env, ...(policy && { ...wall.env, ...network.variables() }) } },
			{
				input,
				stoppers: [options.signal ?? [], limit ?? []].flat(),
				onOutput(text, stream) {
					output = (output + text).slice(-searchedCharacters);
					if (onOutput) onOutput(text, stream);
					else kept[stream] += text;
				},
			},
		);
		const evidence = {
			command: [command].flat().join(' '),
			cwd,
			output,
			hasFailed: exit.exitCode !== 0,
			withheld,
			refusedHosts: this.#refusedHosts.slice(refusedBefore),
		};
		const denials = policy ? findDenials(policy, evidence) : [];
		return { ...exit, ...kept, timedOut: limit?.aborted ?? false, denials };
	}

	async close(): Promise<void> {
		this.#isClosed = true;
		await this.#lower(this.#raised);
	}

	// A command's `kill -9 -1` ends the keeper too.
	async #standing(): Promise<Raised> {
		if (this.#isClosed) throw new Error('The step has ended.');
		const raised = (this.#raised ??= this.#raise());
		if ((await raised).keeper.isAlive()) return raised;
		if (this.#raised === raised) this.#raised = this.#lower(raised).then(() => this.#raise());
		return this.#raised;
	}

	async #lower(raised: Promise<Raised> | undefined): Promise<void> {
		const parts = await raised?.catch(() => undefined);
		if (!parts) return;
		await parts.keeper.close();
		if (!this.#policy || process.platform !== 'linux') endMarked(this.#mark);
		parts.network.close();
		parts.wall.remove();
	}

	async #raise(): Promise<Raised> {
		const { env, onSpawn } = this.#options;
		const wall = this.#wall();
		const network = openNetwork(this.#policy?.hosts ?? [], env, (host) => this.#refusedHosts.push(host));
		try {
			const keeper = await startKeeper({
				...wall,
				env: { PATH: `/usr/bin:/bin:${env.PATH}`, TMPDIR: wall.env.TMPDIR },
				onListening: (port, server) => network.serve(port, server),
				onSpawn,
			});
			return { keeper, wall, network };
		} catch (cause) {
			network.close();
			wall.remove();
			const obstacle = this.#policy && (await findObstacle(env));
			if (obstacle) throw refusal(obstacle);
			throw new FuelError('no_sandbox', `The sandbox could not be started: ${errorMessage(cause)}`, {
				hint: 'Run `fuel doctor`, and check the paths under sandbox in .fuel/config.yaml.',
			});
		}
	}

	#wall(): Wall {
		if (!this.#policy) return { wall: [], ports: [], files: {}, env: { TMPDIR: tmpdir() }, remove: () => undefined };
		if (process.platform === 'darwin') return macosWall(this.#policy);
		return linuxWall(findProgram('bwrap', this.#options.env) ?? 'bwrap', this.#policy);
	}
}

export function ownVariables({ job = 1 }: SandboxOptions, cwd: string, mark: string): NodeJS.ProcessEnv {
	return { PWD: cwd, FUEL_JOB: String(job), [markVariable]: mark };
}
