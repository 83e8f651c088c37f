// A reader that has gone, as after `| head`.
import assert from 'node:assert/strict';
import { accept, bigPlan } from './changes.js';
import { ended, expectSuccess, forEachChange, inProject } from './scene.js';

export function closedPipe() {
	return {
		...forEachChange(async (scene) => {
			for (const streams of [['stdout'], ['stdout', 'stderr']]) {
				scene.reset();
				const running = await scene.start();
				for (const stream of streams) running.child[stream].destroy();
				expectSuccess(await ended(running));
				assert.equal(await scene.judge(`closing ${streams.join(' and ')}`), 'whole');
			}
			return scene.summary;
		}),
		reading: () => inProject(read),
	};
}

async function read(repo) {
	await accept(repo, bigPlan(3000));
	const commands = ['tasks', 'tasks --json', 'tree', 'blocked', 'export', 'plan show 1', 'consume --dry-run'];
	for (const command of commands) {
		const running = repo.start(...command.split(' '));
		running.child.stdout.once('data', () => running.child.stdout.destroy());
		const { code, stderr } = await ended(running);
		assert.equal(code, 0, `${command}: ${stderr}`);
		assert.doesNotMatch(stderr, /EPIPE|Error/);
	}
	return `${commands.length} long outputs end quietly`;
}
