// Finds all that a workspace lacks when the project's checks fail on a commit, and the settings that would give it.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Addition } from '../../project/config/additions.ts';
import { isInside } from '../../project/project.ts';
import { type Denial, distinct } from '../../sandbox/denials.ts';
import { listeningPorts } from '../../sandbox/network.ts';
import { textOf } from '../../sandbox/policy/registries.ts';
import { holdsSecret } from '../../sandbox/policy/variables.ts';
import { realPath } from '../../system/files.ts';
import { listSome, shellWord } from '../../system/words.ts';
import { adviceOn, describeAdditions } from './advice.ts';
import type { BaseWorkspace } from '../base.ts';
import type { CommandResult } from '../commands.ts';
import { provide } from '../dependencies/copies.ts';
import { kindOf } from '../ecosystems/ecosystems.ts';
import { listFiles } from '../git/files.ts';
import { isBuiltName, suppliesAt } from '../dependencies/survey.ts';
import { isDirect, isPresent, removeTree, sizeOf } from '../trees.ts';
import type { Explanation } from '../workspace.ts';

interface Trial {
	passed: boolean;
	output: string;
	denials: Denial[];
	/** Too large to copy, or unreadable. */
	skipped: string[];
}

const largestTried = 200_000_000;
const narrowingMs = 120_000;
const neverNeeded = /(^|\/)(\.fuel(\/|$)|(__pycache__|\.(cache|pytest_cache|idea|vscode|claude|DS_Store))$)/;
const envFile = /(^|\/)\.env(\.test)?(\.local)?$/;

/** Tries the checks again with the rest of the user's files copied in, since in their checkout they could change them. */
export async function explainFailure(
	workspace: BaseWorkspace,
	commit: string,
	failure: CommandResult,
	signal: AbortSignal,
): Promise<Explanation> {
	const { repository, config, survey, env } = workspace.options;
	const { setup } = config.workspace;
	const isSetup = setup.includes(failure.command);
	if ((await workspace.prepare(commit, signal)) && !isSetup) {
		const hint = 'Install your dependencies, and commit the lock file if that changes it.';
		return { message: 'The dependencies of this commit cannot be installed.', hint, additions: [] };
	}
	const commands = [...new Set([...(isSetup ? setup : []), ...config.verify, failure.command])];
	const others = await otherFiles(workspace, commit);
	const variables = namedInTemplate(workspace);
	const attempt = (paths: readonly string[]): Promise<Trial> =>
		runTrial(workspace, { commit, commands, paths, variables }, signal);

	let trial = others.length > 0 || workspace.sandbox.isOn ? await attempt(others) : undefined;
	// A missing variable hides what the check would need next. The sandbox still keeps its value in.
	const withheld = (): string[] =>
		(trial?.denials ?? []).flatMap(({ setting, value }) =>
			setting === 'sandbox.env' && !variables.includes(String(value)) ? String(value) : [],
		);
	while (withheld().length > 0) {
		variables.push(...withheld());
		trial = await attempt(others);
	}
	const said = `${failure.command} ${failure.output} ${trial?.output ?? ''}`;
	const likely = others.filter((path) => said.includes(basename(path)) || envFile.test(path) || isBuiltName(path));
	const walls = variables.map((value): Denial => ({ setting: 'sandbox.env', value }));
	if (trial?.passed === false && workspace.sandbox.isOn) {
		const texts = likely.filter((path) => envFile.test(path)).map((path) => textOf(join(repository.git.cwd, path)));
		const named = portsIn([...variables.map((name) => env[name]), ...texts].join('\n'), config.sandbox.ports);
		walls.push(...distinct([...trial.denials, ...named]));
	}
	// Behind a closed port, no trial shows which files are needed.
	const { needed, unsure } = trial?.passed
		? await narrow(others, likely, async (paths) => (await attempt(paths)).passed)
		: { needed: walls.length > 0 ? likely : [], unsure: [] };
	await workspace.prepare(commit, signal);

	const beside = foldersBeside(workspace, said);
	if (!trial?.passed && walls.length + beside.length === 0) {
		const untried = trial?.skipped.length ? `, as far as a copy without ${listSome(trial.skipped, 3)} shows` : '';
		const hint = `A workspace has ${survey.contents}. Fix the cause.`;
		return { message: `They fail in your checkout too${untried}.`, hint, additions: [] };
	}
	const files = await adviceOn(repository, [...needed, ...unsure]);
	const lacks = [
		...needed,
		...(unsure.length > 1 ? [`one of ${listSome(unsure)}`] : unsure),
		...beside.map((name) => `../${name}`),
		...walls.map(({ setting, value }) => `${labels[setting ?? 'other'] ?? ''}${value}`),
	];
	if (lacks.length === 0)
		return { message: 'They passed on a second try.', hint: 'Run the command again.', additions: [] };
	const additions = [
		...files.additions,
		...beside.flatMap((name) => linkBeside(workspace, name)),
		...walls.flatMap(({ setting, value }) => (setting ? { setting, value } : [])),
	];
	const hint = [...files.notes, describeAdditions(additions)].filter(Boolean).join('\n');
	const doubt = trial?.passed ? '' : ' The checks may need more than that.';
	return { message: `The workspace lacks ${lacks.join(', ')}.${doubt}`, hint, additions };
}

const labels: Record<string, string | undefined> = {
	'sandbox.ports': 'port ',
	'sandbox.hosts': 'the host ',
	'sandbox.env': 'the variable ',
	'sandbox.write': 'write access to ',
};

/** Of files with which the checks pass: the likely ones that they need, and the others if one of them is needed too. */
async function narrow(
	all: string[],
	likely: string[],
	passesWith: (paths: string[]) => Promise<boolean>,
): Promise<{ needed: string[]; unsure: string[] }> {
	const deadline = Date.now() + narrowingMs;
	const rest = all.filter((path) => !likely.includes(path));
	const unsure = rest.length === 0 || (await passesWith(likely)) ? [] : rest;
	let needed = likely;
	for (const path of likely) {
		const without = needed.filter((each) => each !== path);
		if (Date.now() < deadline && (await passesWith([...without, ...unsure]))) needed = without;
	}
	return { needed, unsure };
}

/** What the user's checkout has that the workspace does not: uncommitted edits, and untracked files. */
async function otherFiles({ options, checkout }: BaseWorkspace, commit: string): Promise<string[]> {
	const { git } = options.repository;
	const diff = [
		'--no-optional-locks',
		'diff',
		'--name-only',
		'-z',
		'--no-renames',
		'--ignore-submodules',
		commit,
		'--',
	];
	const [edited, { untracked }] = await Promise.all([git.fields(diff), listFiles(git)]);
	const isLacking = (path: string): boolean =>
		!isPresent(join(checkout.tree, path)) && !isInside(join(git.cwd, path), checkout.tree);
	return [...untracked.filter(isLacking), ...edited].filter((path) => !neverNeeded.test(path));
}

async function runTrial(
	workspace: BaseWorkspace,
	{
		commit,
		commands,
		paths,
		variables,
	}: { commit: string } & Record<'commands' | 'paths' | 'variables', readonly string[]>,
	signal: AbortSignal,
): Promise<Trial> {
	const { config } = workspace.options;
	const sandbox = workspace.sandboxWith({
		...config,
		sandbox: { ...config.sandbox, env: [...config.sandbox.env, ...variables] },
	});
	const trial: Trial = { passed: true, output: '', denials: [], skipped: [] };
	await workspace.prepare(commit, signal);
	workspace.enter();
	for (const path of paths) if (!(await copyIn(workspace, path, signal))) trial.skipped.push(path);
	for (const command of commands) {
		workspace.emit({ type: 'activity', text: `Looking for what the workspace lacks: ${command}` });
		const { result, denials } = await workspace.execute(command, signal, { sandbox, env: { CI: '1' } });
		if (result.passed) continue;
		Object.assign(trial, { passed: false, output: `${trial.output}\n${result.output}` });
		trial.denials.push(...denials);
	}
	return trial;
}

async function copyIn({ options, repointer }: BaseWorkspace, path: string, signal: AbortSignal): Promise<boolean> {
	const [from, to] = [join(repointer.top, path), join(repointer.tree, path)];
	try {
		if (isDirect(to)) await removeTree(to);
		if (!isPresent(from)) return true;
		if (!kindOf(from) && sizeOf(from, largestTried) > largestTried) return false;
		const supplies = kindOf(from)
			? suppliesAt(repointer.top, path)
			: [{ kind: 'copy', from: realPath(from), path } as const];
		for (const supply of supplies) await provide(supply, repointer, { env: options.env, signal });
		return true;
	} catch {
		signal.throwIfAborted();
		return false;
	}
}

/** The variables that the project's `.env.example` asks for, and the sandbox withholds. */
function namedInTemplate({ options: { repository, env, config }, sandbox }: BaseWorkspace): string[] {
	const names = textOf(join(repository.root, '.env.example')).match(/^\w+(?==)/gm) ?? [];
	return names.filter(
		(name) => sandbox.isOn && env[name] && holdsSecret(name, env[name]) && !config.sandbox.env.includes(name),
	);
}

/** The user's own servers that these settings name. */
function portsIn(settings: string, allowed: readonly number[]): Denial[] {
	const named =
		settings
			.match(/(?<=(localhost|127\.0\.0\.1):|(DB|DATABASE|POSTGRES|MYSQL|REDIS)_PORT=|PGPORT=)\d{4,5}\b/g)
			?.map(Number) ?? [];
	return listeningPorts().flatMap((value) =>
		named.includes(value) && !allowed.includes(value) ? { setting: 'sandbox.ports', value } : [],
	);
}

function foldersBeside({ repointer: { top, tree } }: BaseWorkspace, said: string): string[] {
	const names = said.replaceAll(`${dirname(tree)}/`, '../').match(/(?<=\.\.\/)[\w@][\w.@-]*/g) ?? [];
	return [...new Set(names)].filter((name) => existsSync(join(top, '..', name)) && !isPresent(join(tree, '..', name)));
}

function linkBeside({ repointer: { top, tree }, root }: BaseWorkspace, name: string): Addition[] {
	const [theirs, ours] = [join(top, '..', name), relative(root, join(tree, '..', name))];
	return [
		{ setting: 'workspace.setup', value: `ln -sfn ${shellWord(theirs)} ${ours}` },
		{ setting: 'sandbox.read', value: theirs },
	];
}
