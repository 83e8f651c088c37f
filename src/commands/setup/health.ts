// The checks of `fuel doctor`. One that fails never hides the others.
import { existsSync } from 'node:fs';
import { readRules } from '../../agents/rules/rules.ts';
import { agentsInUse, type NamedAgent, namedAgent } from '../../agents/routing.ts';
import { loadConfig } from '../../project/config/load.ts';
import { type Config, configSchema } from '../../project/config/schema.ts';
import { findObstacle, isSandboxOn, isSwitchedOff, requireSandbox } from '../../sandbox/availability.ts';
import { trySandbox } from '../../sandbox/trial.ts';
import { errorMessage, explainError, isFuelError } from '../../system/errors.ts';
import { Git } from '../../system/git.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { count, listSome } from '../../system/words.ts';
import { damaged, isDamage, restoreHint } from '../../tracker/db/damage.ts';
import { planStandings } from '../../tracker/plans/drift.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { poolOf } from '../../workspace/pool.ts';
import { inspectCheckout } from '../../workspace/dependencies/survey.ts';
import { currentBranch, gitVersion, openRepository, requireIdentity } from '../../repository/repository.ts';

export interface Health {
	name: string;
	status: 'ok' | 'warning' | 'error';
	message: string;
	/** How to fix it. */
	hint?: string;
}

type Verdict = Omit<Health, 'name'>;

const oldestNode = '20.19';
const ok = (message: string): Verdict => ({ status: 'ok', message });
const warning = (message: string, hint?: string): Verdict => ({ status: 'warning', message, hint });
const error = (message: string, hint?: string): Verdict => ({ status: 'error', message, hint });

export async function examine(tracker: Tracker, env: NodeJS.ProcessEnv): Promise<Health[]> {
	const { project } = tracker;
	let config = configSchema.parse({});
	const configuration = await check('configuration', () => {
		config = loadConfig(project, env);
		readRules({ cwd: project.root, env });
		return ok(
			existsSync(project.configFile) ? projectPath(project, project.configFile) : 'No file: the defaults hold.',
		);
	});
	const database = await check('database', () => checkDatabase(tracker));
	const plans = await check('plans', () =>
		database.status === 'ok' ? checkPlans(tracker) : warning('Not checked without the database.'),
	);
	const git = await check('git', () => checkGit(project, env));
	const workspace = git.status === 'ok' ? [await check('workspace', () => checkWorkspace(project, config, env))] : [];
	const agents = await Promise.all(checkAgents(project, config, env));
	const sandbox = await check('sandbox', () => checkSandbox(project, config, env));
	return [await check('node', checkNode), git, database, configuration, plans, ...agents, ...workspace, sandbox];
}

async function check(name: string, judge: () => Verdict | Promise<Verdict>): Promise<Health> {
	try {
		return { name, ...(await judge()) };
	} catch (cause) {
		if (isDamage(cause)) return { name, ...error(damaged().message, `Move .fuel/fuel.db away. ${restoreHint}`) };
		const known = explainError(cause);
		return { name, ...error(errorMessage(known ?? cause), known?.hint) };
	}
}

function checkNode(): Verdict {
	const version = process.versions.node;
	if (version.localeCompare(oldestNode, 'en', { numeric: true }) >= 0) return ok(`Node ${version}`);
	return error(`Node ${version} is too old.`, `Install Node ${oldestNode} or later.`);
}

async function checkGit(project: Project, env: NodeJS.ProcessEnv): Promise<Verdict> {
	const version = await gitVersion(new Git(project.root, { env }));
	try {
		const repository = await openRepository(project, env);
		const branch = await currentBranch(repository);
		await requireIdentity(repository);
		return ok(`git ${version}, on ${branch}`);
	} catch (cause) {
		// Planning and the tracker work without a repository.
		if (isFuelError(cause)) return warning(cause.message, cause.hint);
		throw cause;
	}
}

async function checkWorkspace(project: Project, config: Config, env: NodeJS.ProcessEnv): Promise<Verdict> {
	const survey = await inspectCheckout(await openRepository(project, env), config, env);
	const gets = `It gets ${survey.contents}. It lies in ${poolOf(project.root, env)}.`;
	return survey.warnings.length > 0 ? warning([gets, ...survey.warnings].join('\n')) : ok(gets);
}

async function checkSandbox(project: Project, config: Config, env: NodeJS.ProcessEnv): Promise<Verdict> {
	const without = "A task's commands run with all your rights";
	if (isSwitchedOff(env)) return warning(`${without}, as FUEL_SANDBOX is off.`, 'Unset it to use the sandbox.');
	const obstacle = await findObstacle(env);
	if (obstacle && isSandboxOn(env)) return error(obstacle.message, obstacle.fix);
	if (obstacle) return warning(`${without}, as you chose. ${obstacle.message}`, obstacle.fix);
	await requireSandbox(env);
	const warnings = await trySandbox({ project, config, env });
	const widened = Object.entries(config.sandbox).flatMap(([key, values]) =>
		values.length > 0 ? ` sandbox.${key} adds ${listSome(values.map(String))}.` : [],
	);
	if (warnings.length > 0) return warning(warnings.join('\n'));
	return ok(`It ran a command, and kept it in its workspace.${widened.join('')}`);
}

function checkDatabase(tracker: Tracker): Verdict {
	const { project } = tracker;
	return tracker.use((db) => {
		if (!existsSync(project.databaseFile)) return ok('None yet: the first change creates it.');
		if (db.column<string>('PRAGMA quick_check').join() !== 'ok') throw damaged();
		const [epics = 0, tasks = 0] = db.column<number>('SELECT count(*) FROM epics UNION ALL SELECT count(*) FROM tasks');
		return ok(`${projectPath(project, project.databaseFile)}: ${count(epics, 'epic')}, ${count(tasks, 'task')}`);
	});
}

// Never an error: a plan file has no effect until it is accepted.
function checkPlans(tracker: Tracker): Verdict {
	const { project } = tracker;
	const plans = tracker.use(planStandings);
	const faults = plans.flatMap(({ file, errors }) =>
		errors.map(({ line, message }) => `${projectPath(project, file.path)}:${line}: ${message}`),
	);
	if (faults.length > 0)
		return warning(listSome(faults, 5, '\n'), 'Fix these lines. `fuel plan check FILE` lists all of a file.');
	const drifted = plans.filter(({ state }) => state === 'changed' || state === 'unknown');
	if (drifted.length === 0) return ok(count(plans.length, 'plan'));
	const names = listSome(
		drifted.map(({ file }) => projectPath(project, file.path)),
		3,
	);
	return warning(`Not accepted as they stand: ${names}`, 'Run `fuel accept-plan --all`.');
}

// Claude Code is always among them, as `fuel plan` runs on it.
function checkAgents(project: Project, config: Config, env: NodeJS.ProcessEnv): Promise<Health>[] {
	const routed = agentsInUse(config).map(({ name }) => name);
	const judge = async ({ name, agent }: NamedAgent): Promise<Verdict> => {
		const { program, payer, problem } = await agent.inspect({ cwd: project.root, env });
		if (!problem)
			return ok(`${program}, paid by ${payer}${agent.reportsCost ? '' : '; no dollar budget can be enforced'}`);
		if (routed.includes(name)) return error(problem.message, problem.hint);
		return warning(
			`${problem.message} ${name === 'claude' ? '`fuel plan` needs it.' : 'No route uses it.'}`,
			problem.hint,
		);
	};
	const names = new Set(['claude', ...routed, ...Object.keys(config.agents)]);
	return [...names].map((name) => check(`agent ${name}`, () => judge(namedAgent(config, name))));
}
