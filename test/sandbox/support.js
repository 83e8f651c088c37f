import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { configSchema } from '../../src/project/config/schema.ts';
import { findProject } from '../../src/project/project.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';

/** A clone where a workspace would lie, and its sandbox. */
export function sandboxOf(repo, { env, job = 1, ...settings } = {}) {
	const slot = join(repo.home, '.cache/fuel/workspaces/project', String(job));
	const cwd = join(slot, 'tree');
	repo.git('clone', '-q', '.', cwd);
	const sandbox = new Sandbox({
		project: findProject(repo.root),
		config: configSchema.parse({ sandbox: settings }),
		env: { ...repo.env, FUEL_SANDBOX: 'on', ...env },
		cwd,
		write: [cwd],
		caches: join(slot, 'caches'),
		job,
	});
	const open = (options) => {
		const step = sandbox.open(options);
		onTestFinished(() => step.close());
		return step;
	};
	return { sandbox, cwd, open };
}

/** A server of the user's, which notes what it is asked. */
export async function serve(answer = (_, response) => response.end('hello')) {
	const requests = [];
	const server = createServer((request, response) => {
		requests.push(request);
		answer(request, response);
	}).listen(0, '127.0.0.1');
	await once(server, 'listening');
	onTestFinished(() => void server.close());
	return { server, requests, port: server.address().port };
}
