import { readdirSync } from 'node:fs';
import { loopModel } from '../../harness/loop-model.js';
import { Tracker } from '../../src/tracker/tracker.ts';
import { project } from '../support/project.js';

const native = { api: { type: 'anthropic', model: 'claude-opus-4-5' } };

/**
 * A repository with a scripted model behind Fuel's own agent, which starts in no time, or with `claude` behind Claude Code.
 * `config` is committed as its configuration. `asked` are the roles that `routing` names, so that a model always answers
 * them. By default, those that `model` scripts.
 */
export async function repository({ files = {}, config, model: roles = {}, asked, claude = false } = {}) {
	const named = [
		...(asked ?? ['plan', 'check', 'act'].filter((role) => role in roles)),
		...(claude ? [] : ['default']),
	];
	const routing = { ...Object.fromEntries(named.map((role) => [role, claude ? 'claude' : 'api'])), ...config?.routing };
	const agents = claude ? config?.agents : { ...native, ...config?.agents };
	const whole = named.length > 0 ? { ...config, agents, routing } : config;
	const settings = whole ? { '.fuel/config.yaml': JSON.stringify(whole) } : {};
	const repo = project({ 'README.md': '# Example\n', ...settings, ...files });
	const model = loopModel(roles);
	const api = await repo.script(model);
	return Object.assign(repo, {
		model,
		api,
		/** Gives the new task's id. */
		add: async (title, verify, ...more) =>
			more.length > 0
				? (await repo.json('add', title, ...(verify ? ['--verify', verify] : []), ...more)).id
				: new Tracker({ cwd: repo.root, env: repo.env }).add({ title, verify: verify ? [verify] : [] }).id,
		/** Accepts and commits a plan, and gives its epic's id. */
		async accept(markdown) {
			repo.write({ '.fuel/plans/draft-work.md': markdown });
			const { code, stderr } = await repo.fuel('accept-plan');
			if (code !== 0) throw new Error(stderr);
			repo.commit('Plan');
			return /e-[0-9a-f]{6}/.exec(repo.plans()[0])[0];
		},
		/** Runs a command with `--json`, and gives its events too. */
		async events(...args) {
			const result = await repo.fuel('--json', ...args);
			const events = result.stdout
				.split('\n')
				.filter(Boolean)
				.map((line) => JSON.parse(line));
			return { ...result, events, of: (type) => events.filter((event) => event.type === type) };
		},
		task: (id) => repo.json('show', id),
		roles: () => model.steps.map(({ role }) => role).join(' '),
		subjects: (branch = 'HEAD') => repo.git('log', '--format=%s', branch).split('\n'),
		worktrees: () => repo.git('worktree', 'list').split('\n').length,
		taskBranches: () => repo.git('branch', '--list', 'fuel-task/*', '--format=%(refname:short)'),
		/** The path of a file of the only run. */
		record: (path) => `.fuel/runs/${readdirSync(repo.path('.fuel/runs'))[0]}/steps/${path}`,
	});
}

/** A promise that a test settles, to hold the model in a step. */
export function gate() {
	let open;
	return Object.assign(new Promise((resolve) => (open = resolve)), { open: (value) => open(value) });
}
