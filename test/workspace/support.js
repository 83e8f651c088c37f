import { expect, inject } from 'vitest';
import { configSchema } from '../../src/project/config/schema.ts';
import { findProject } from '../../src/project/project.ts';
import { openRepository } from '../../src/repository/repository.ts';
import { openJob } from '../../src/workspace/job.ts';

export const { signal } = new AbortController();
export const hasSandbox = inject('hasSandbox');

/** Opens a job at HEAD for as long as `use` takes, with shell commands in place of an agent. */
export async function inJob(repo, settings, use, { root = repo.root, isSandboxed = false } = {}) {
	const env = { ...repo.env, FUEL_SANDBOX: isSandboxed && hasSandbox ? 'on' : 'off' };
	const repository = await openRepository(findProject(root), env);
	const base = await repository.git.commitOf('HEAD');
	const said = [];
	const emit = ({ text, message }) => said.push(text ?? message);
	const config = configSchema.parse(settings);
	const job = await openJob({ repository, config, env, emit });
	const { doing, checking } = job;
	const scene = { doing, checking, base, tip: base, said };
	/** As a do step. Gives the changes since the base. */
	scene.work = async (command) => {
		await doing.prepare(scene.tip, signal);
		expect(await doing.run(command, signal)).toMatchObject({ passed: true });
		const { commit, findings } = await doing.commitWork('Work');
		scene.tip = commit;
		said.push(...findings.map(({ summary }) => summary));
		return repository.git.run(['diff', '--name-status', '--no-renames', base, commit]);
	};
	/** As a check of the work so far. */
	scene.check = async (command) => (await checking.prepare(scene.tip, signal)) ?? checking.run(command, signal);
	scene.output = async (command) => (await scene.check(command)).output;
	try {
		return await use(scene);
	} finally {
		await job.close();
	}
}
