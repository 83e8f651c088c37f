// The repository's history for a model that may only read. No argument of the model's is ever an option of git.
import { devNull } from 'node:os';
import { join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { type Area, isBarred, pathRefusal, reachOf } from '../../agents/paths.ts';
import { defineTool, type Tool } from '../../agents/tool.ts';
import { isInside } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { gitCause, withoutGitPlace } from '../../system/git.ts';
import { findProgram, runProcess } from '../../system/processes.ts';
import { listSome } from '../../system/words.ts';

const limits = { characters: 30_000, output: 20_000_000, seconds: 60, files: 8 };
const text = z.string().min(1).max(1000).optional();
const schema = z.strictObject({
	action: z.enum(['log', 'show', 'blame', 'diff', 'status']),
	commit: text,
	base: text,
	path: text,
	message: text,
	code: text,
	count: z.int().min(1).max(200).optional(),
	from_line: z.int().min(1).max(1e7).optional(),
});
type Input = z.output<typeof schema>;

// Each names a program, or lets git write. Filters and the transports of a partial clone are closed in `open`.
const settings = {
	'core.fsmonitor': '',
	'core.hooksPath': devNull,
	'core.quotePath': 'false',
	'diff.autoRefreshIndex': 'false',
	'log.showSignature': 'false',
	'log.follow': 'false',
};
const plainDiff = '--no-ext-diff --no-textconv --no-color --no-relative --submodule=short --ignore-submodules=dirty';
const diffOptions = plainDiff.split(' ');
// Under `-m`, the configuration could have a merge done again, by its own driver.
const showChanges = ['show', '--format=', '--diff-merges=first-parent'];

export function gitHistoryTool(top: string, area: Area, env: NodeJS.ProcessEnv): Tool {
	return defineTool('planner-tools#git', schema, async (input) => {
		const history = new History(top, area, env);
		await history.open();
		return page(await history[input.action](input), input.from_line);
	});
}

class History {
	private readonly top: string;
	private readonly area: Area;
	private readonly env: NodeJS.ProcessEnv;
	private readonly settings = Object.entries(settings);

	constructor(top: string, area: Area, env: NodeJS.ProcessEnv) {
		this.top = top;
		this.area = area;
		this.env = env;
	}

	// Comparing a working file runs its filter, and only a setting for that filter's name stops it.
	async open(): Promise<void> {
		const names = (await this.git('config', '--list', '--name-only', '-z')).split('\0');
		for (const name of new Set(names.filter((key) => /^filter\..*\.(clean|smudge|process|required)$/s.test(key))))
			this.settings.push([name, '']);
	}

	async log({ commit, base, path, message, code, count = 20 }: Input): Promise<string> {
		const output = await this.git(
			'log',
			'-z',
			'--name-only',
			'--no-renames',
			'--format=%x01%h %as %an%d: %s',
			`--max-count=${count}`,
			...diffOptions,
			...(message ? ['--fixed-strings', '--regexp-ignore-case', `--grep=${message}`] : []),
			...(code ? [`-S${code}`] : []),
			await this.resolve(commit),
			...(base ? [`^${await this.resolve(base)}`] : []),
			...this.scope(path),
		);
		const entries = output.split('\u0001').flatMap((entry) => {
			const [line = '', ...names] = entry.split(/\0\n?/).filter(Boolean);
			const files = names.filter((name) => this.isReadable(name));
			// Else a search would tell what a secret holds.
			if (!line || (code && files.length === 0)) return [];
			return files.length > 0 ? `${line}\n  ${listSome(files, limits.files)}` : line;
		});
		return entries.join('\n');
	}

	/** A file as it was, or a commit with its changes. */
	async show({ commit, path }: Input): Promise<string> {
		const hash = await this.resolve(commit);
		if (path) return this.git('cat-file', '-p', `${hash}:${this.fromTop(path)}`);
		const head = await this.git('log', '-1', '--format=%H%n%an, %as%n%n%B', hash, '--');
		return `${head}${await this.patch([...showChanges, hash])}`;
	}

	async blame({ commit, path }: Input): Promise<string> {
		if (!path) throw new Error(prompt('planner-tools#git-needs-path'));
		const at = commit ? [await this.resolve(commit)] : [];
		return this.git('blame', '--no-textconv', '--no-ignore-revs-file', '--date=short', ...at, '--', this.fromTop(path));
	}

	async diff({ commit, base, path }: Input): Promise<string> {
		if (commit && !base) return this.patch([...showChanges, await this.resolve(commit)], path);
		return this.patch(['diff', await this.resolve(base), ...(commit ? [await this.resolve(commit)] : [])], path);
	}

	status({ path }: Input): Promise<string> {
		return this.git(
			'status',
			'--porcelain',
			'--branch',
			'--no-renames',
			'--ignore-submodules=dirty',
			...this.scope(path),
		);
	}

	private async patch(command: string[], path?: string): Promise<string> {
		const scope = this.scope(path);
		const names = await this.git(...command, ...diffOptions, '--name-only', '--no-renames', '-z', ...scope);
		const hidden = names.split('\0').filter((name) => name && !this.isReadable(name));
		const excluded = hidden.map((name) => `:(exclude,literal)${name}`);
		// Copies are not looked for, as the source of one could be a secret.
		const patch = await this.git(...command, ...diffOptions, '--stat=160', '--patch', '-M', ...scope, ...excluded);
		return hidden.length > 0 ? `${prompt('planner-tools#git-hidden', { files: listSome(hidden) })}\n${patch}` : patch;
	}

	/** Only a commit: the name of a tree or a blob would reach a secret without its path. */
	private async resolve(name = 'HEAD'): Promise<string> {
		const find = (revision: string): Promise<string> => this.git('rev-parse', '--verify', '--end-of-options', revision);
		const hash = await find(name)
			.then((object) => find(`${object.trim()}^{commit}`))
			.catch(() => '');
		if (!/^[0-9a-f]+\n$/.test(hash)) throw new Error(prompt('planner-tools#git-no-commit', { name }));
		return hash.trim();
	}

	private scope(path: string | undefined): string[] {
		const name = path && this.fromTop(path);
		return name ? ['--', `:(literal)${name}`] : ['--'];
	}

	private fromTop(given: string): string {
		const path = resolve(this.area.cwd, given);
		const refusal = pathRefusal(isInside(this.top, path) ? reachOf(this.area, path) : { path, place: 'outside' });
		if (refusal) throw new Error(refusal);
		return relative(this.top, path);
	}

	private isReadable(name: string): boolean {
		return !isBarred(this.area, join(this.top, name));
	}

	private async git(...args: string[]): Promise<string> {
		const program = findProgram('git', this.env);
		if (!program) throw new Error(prompt('planner-tools#git-missing'));
		const env = {
			...withoutGitPlace(this.env),
			LC_ALL: 'C',
			GIT_OPTIONAL_LOCKS: '0',
			GIT_NO_LAZY_FETCH: '1',
			GIT_ALLOW_PROTOCOL: '',
			FUEL_EMPTY: '',
		};
		// `-c` cannot name a filter that has `=` in its name. A git too old for this option refuses to start.
		const options = this.settings.flatMap(([name, value]) =>
			value ? ['-c', `${name}=${value}`] : [`--config-env=${name}=FUEL_EMPTY`],
		);
		// A filter or a secret whose name is not UTF-8 cannot be named to git, and so cannot be shut out.
		if ([...options, ...args].some((word) => word.includes('\ufffd')))
			throw new Error(prompt('planner-tools#git-bad-name'));
		const output = { stdout: '', stderr: '' };
		const { exitCode, timedOut } = await runProcess(
			program,
			['--no-pager', `--work-tree=${this.top}`, ...options, ...args],
			{
				cwd: this.top,
				env,
				timeoutMs: limits.seconds * 1000,
				onOutput: (more, stream) => (output[stream] += output[stream].length < limits.output ? more : ''),
			},
		);
		// A list of names that was cut short could let a secret through.
		if (timedOut || output.stdout.length >= limits.output) throw new Error(prompt('planner-tools#git-too-much'));
		if (exitCode !== 0) throw new Error(gitCause(output.stderr));
		return output.stdout;
	}
}

function page(output: string, from = 1): string {
	if (output.includes('\0')) return prompt('tools#not-text');
	const lines = output.trimEnd().split('\n');
	const rest = lines
		.slice(from - 1)
		.map((line) => line.slice(0, 2000))
		.join('\n');
	if (rest.length <= limits.characters) return rest || prompt('planner-tools#git-nothing');
	const shown = rest.slice(0, rest.lastIndexOf('\n', limits.characters));
	return `${shown}\n${prompt('planner-tools#git-more', { next: from + shown.split('\n').length, total: lines.length })}`;
}
