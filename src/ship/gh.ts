// GitHub's API, through the user's own `gh`. Its `api` command works alike in old and new versions; the others do not.
import type * as z from 'zod';
import type { Remote } from '../repository/remotes.ts';
import { FuelError } from '../system/errors.ts';
import type { Git } from '../system/git.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import { parseJson } from '../system/values.ts';
import { oneLine } from '../system/words.ts';

/** A repository on a host. */
export interface Address {
	host: string;
	owner: string;
	name: string;
}

const pageSize = 100;
const remoteUrl = /^(?:(\w+):\/\/)?(?:[^@/]+@)?(\w[\w.-]+)(?::\d+\/|[:/]\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export class Gh {
	/** Where the paths of its repository start. */
	readonly repository: string;
	private readonly program: string;
	private readonly host: string | undefined;
	private readonly place: { cwd: string; env: NodeJS.ProcessEnv };

	/** Without an address, `gh` chooses the repository. */
	constructor(program: string, address: Address | undefined, cwd: string, env: NodeJS.ProcessEnv) {
		this.repository = address ? `repos/${address.owner}/${address.name}` : 'repos/{owner}/{repo}';
		this.program = program;
		this.host = address?.host;
		this.place = { cwd, env: { ...env, NO_COLOR: '1', CLICOLOR_FORCE: '0', GH_FORCE_TTY: undefined } };
	}

	async call<Answer>(schema: z.ZodType<Answer>, method: string, path: string, body?: object): Promise<Answer> {
		const text = await this.run(['--method', method, path, ...(body ? ['--input', '-'] : [])], JSON.stringify(body));
		const answer = schema.safeParse(parseJson(text));
		if (answer.success) return answer.data;
		throw failure(`its answer to ${path} was not as expected: ${text}`);
	}

	/** Every page. `schema` gives the list that a page holds. */
	async list<Item>(schema: z.ZodType<Item[]>, path: string, page = 1): Promise<Item[]> {
		const items = await this.call(schema, 'GET', `${path}?per_page=${pageSize}&page=${page}`);
		return items.length < pageSize ? items : [...items, ...(await this.list(schema, path, page + 1))];
	}

	/** For a log. Newer versions refuse one with colours unless they get a flag that older ones lack. */
	async text(path: string): Promise<string> {
		const flag = '--allow-escape-sequences';
		const help = await runProcess(this.program, ['api', '--help'], this.place);
		return this.run([path, ...(help.stdout.includes(flag) ? [flag] : [])]);
	}

	private async run(args: string[], input?: string): Promise<string> {
		const whole = ['api', ...(this.host ? ['--hostname', this.host] : []), ...args];
		const options = { ...this.place, input, timeoutMs: 120_000 };
		const { exitCode, stdout, stderr, timedOut } = await runProcess(this.program, whole, options);
		if (exitCode === 0) return stdout;
		throw failure(timedOut ? 'no answer came in two minutes' : `${stderr} ${stdout}`);
	}
}

/** `otherwise` says how to do without it. */
export function requireGh(env: NodeJS.ProcessEnv, purpose: string, otherwise: string): string {
	const program = findProgram('gh', env);
	if (program) return program;
	throw new FuelError('no_gh', `${purpose} needs \`gh\`, which was not found on PATH.`, {
		hint: `Install it from https://cli.github.com, or ${otherwise}.`,
	});
}

/** The repository that pull requests and issues belong to. */
export async function baseAddress(
	git: Git,
	base: Remote | undefined,
	env: NodeJS.ProcessEnv,
): Promise<Address | undefined> {
	const ofRemote = base && (await addressOf(git, base, env));
	const [name, owner, host = env.GH_HOST ?? ofRemote?.host ?? 'github.com'] = (env.GH_REPO ?? '').split('/').reverse();
	return name && owner ? { host, owner, name } : ofRemote;
}

/** Undefined for a remote that is a folder. */
export async function addressOf(git: Git, remote: Remote, env: NodeJS.ProcessEnv): Promise<Address | undefined> {
	// `insteadOf` may have put a local mirror in the address's place.
	const written = async (): Promise<string> => (await git.attempt(['config', `remote.${remote.name}.url`])).stdout;
	const parse = (url: string): RegExpExecArray | null => (url.includes(':') ? remoteUrl.exec(url) : null);
	const [, scheme = 'ssh', host, owner, name] = parse(remote.url) ?? parse(await written()) ?? [];
	if (!host || !owner || !name) return undefined;
	const real = scheme === 'ssh' ? await sshHost(host, git.cwd, env) : host;
	return { host: real.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, ''), owner, name };
}

// People with two accounts give the host another name in ~/.ssh/config. Asking for it connects to nothing.
async function sshHost(alias: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
	const ssh = findProgram('ssh', env);
	const settings = ssh && (await runProcess(ssh, ['-G', alias], { cwd, env, timeoutMs: 10_000 })).stdout;
	return /^hostname (\S+)/m.exec(settings ?? '')?.[1] ?? alias;
}

function failure(cause: string): FuelError {
	return new FuelError('gh', `gh failed: ${oneLine(cause).slice(0, 600)}`, {
		hint: 'See `gh auth status`, and run the command again.',
	});
}
