// Finds all that a workspace lacks when the project's checks fail on a commit, and the settings that would give it.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isInside } from '../project/project.ts';
import { type Denial, distinct } from '../sandbox/denials.ts';
import { listeningPorts } from '../sandbox/network.ts';
import { textOf } from '../sandbox/policy/registries.ts';
import { holdsSecret } from '../sandbox/policy/variables.ts';
import { realPath } from '../system/files.ts';
import { listSome } from '../system/words.ts';
import { adviceOn, describeAdditions } from './advice.ts';
import type { BaseWorkspace } from './base.ts';
import { type CommandResult, shellWord } from './commands.ts';
import { provide } from './copies.ts';
import { kindOf } from './ecosystems/ecosystems.ts';
import { isBuiltName, suppliesAt } from './survey.ts';
import { isDirect, isPresent, removeTree, sizeOf } from './trees.ts';
import type { Addition, Explanation } from './workspace.ts';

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
		(trial?.denials ?? []).flatMap(({ setting, value }) => (setting === 'sandbox.env' && !variables.includes(String(value)) ? String(value) : []));
	while (withheld().length > 0) {
		variables.push(...withheld());
		trial = await attempt(others);
	}
	const said = `${failure.command} ${failure.output} ${trial?.output ?? ''}`;
	const isLikely = (path: string): boolean => said.includes(basename(path)) || envFile.test(path) || isBuiltName(path);
	let [needed, unsure] = [others.filter(isLikely), [] as string[]];
	const denials = trial?.passed === false ? trial.denials : [];
	if (trial?.passed) {
		const deadline = Date.now() + narrowingMs;
		if (needed.length < others.length && !(await attempt(needed)).passed) unsure = others.filter((path) => !isLikely(path));
		for (const path of needed) {
			const without = needed.filter((each) => each !== path);
			if (Date.now() < deadline && (await attempt([...without, ...unsure])).passed) needed = without;
		}
	} else if (denials.length > 0) {
		const settings = [...variables.map((name) => env[name]), ...needed.filter((path) => envFile.test(path)).map((path) => textOf(join(repository.git.cwd, path)))];
		denials.push(...portsIn(settings.join('\n')).filter(({ value }) => !config.sandbox.ports.includes(Number(value))));
	}
	await workspace.prepare(commit, signal);

	const beside = foldersBeside(workspace, said);
	const walls = distinct([...variables.map((value): Denial => ({ setting: 'sandbox.env', value })), ...denials]);
	if (!trial?.passed && denials.length + beside.length === 0) {
		const untried = trial?.skipped.length ? `, as far as a copy of it without ${listSome(trial.skipped, 3)} shows` : '';
		const hint = `A workspace has ${survey.contents}. Fix the cause.`;
		return { message: `They fail with a copy of your whole checkout too${untried}.`, hint, additions: [] };
	}
	const files = await adviceOn(repository, [...needed, ...unsure]);
	const lacks = [
		...needed,
		...(unsure.length > 1 ? [`one of ${listSome(unsure)}`] : unsure),
		...beside.map((name) => `../${name}`),
		...walls.map(({ setting, value }) => `${labels[setting ?? 'other'] ?? ''}${value}`),
	];
	if (lacks.length === 0) return { message: 'They passed on a second try.', hint: 'Run the command again.', additions: [] };
	const additions = [
		...files.additions,
		...beside.flatMap((name) => linkBeside(workspace, name)),
		...walls.flatMap(({ setting, value }) => (setting ? { setting, value } : [])),
	];
	const hint = [...files.notes, describeAdditions(additions)].filter(Boolean).join('\n');
	return { message: `The workspace lacks ${lacks.join(', ')}.`, hint, additions };
}

const labels: Record<string, string | undefined> = {
	'sandbox.ports': 'port ',
	'sandbox.hosts': 'the host ',
	'sandbox.env': 'the variable ',
	'sandbox.write': 'write access to ',
};

/** What the user's checkout has that the workspace does not: uncommitted edits, and untracked files. */
async function otherFiles({ options, checkout }: BaseWorkspace, commit: string): Promise<string[]> {
	const { git } = options.repository;
	const diff = ['--no-optional-locks', 'diff', '--name-only', '-z', '--no-renames', '--ignore-submodules', commit, '--'];
	const [edited, untracked] = await Promise.all([git.fields(diff), git.untracked()]);
	const isLacking = (path: string): boolean =>
		!isPresent(join(checkout.tree, path)) && !isInside(join(git.cwd, path), checkout.tree);
	return [...untracked.filter(isLacking), ...edited].filter((path) => !neverNeeded.test(path));
}

async function runTrial(
	workspace: BaseWorkspace,
	{ commit, commands, paths, variables }: { commit: string } & Record<'commands' | 'paths' | 'variables', readonly string[]>,
	signal: AbortSignal,
): Promise<Trial> {
	const { config } = workspace.options;
	const sandbox = workspace.sandboxWith({ ...config, sandbox: { ...config.sandbox, env: [...config.sandbox.env, ...variables] } });
	const trial: Trial = { passed: true, output: '', denials: [], skipped: [] };
	await workspace.prepare(commit, signal);
	workspace.enter();
	for (const path of paths) if (!(await copyIn(workspace, path, signal))) trial.skipped.push(path);
	for (const command of commands) {
		const given = paths.length > 0 ? listSome(paths, 3) : 'nothing more';
		workspace.emit({ type: 'activity', text: `Trying it with ${given} from your checkout: ${command}` });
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
		const supplies = kindOf(from) ? suppliesAt(repointer.top, path) : [{ kind: 'copy', from: realPath(from), path } as const];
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
	return names.filter((name) => sandbox.isOn && env[name] && holdsSecret(name, env[name]) && !config.sandbox.env.includes(name));
}

/** The user's own servers that these settings name. */
function portsIn(settings: string): Denial[] {
	const named = settings.match(/(?<=(localhost|127\.0\.0\.1):|\w_PORT=|PGPORT=)\d{4,5}\b/g)?.map(Number) ?? [];
	return listeningPorts().flatMap((value) => (named.includes(value) ? { setting: 'sandbox.ports', value } : []));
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
