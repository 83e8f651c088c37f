// Folders that may not be written to. Root ignores permissions, so as root Fuel runs as `nobody`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { claudeBin } from '../harness/test-project.js';
import { sqlitePackage } from '../harness/sqlite.js';
import { accept, bigPlan } from './changes.js';
import { ended, expectSuccess, forEachChange, inProject } from './scene.js';

const cause = /permission denied|read-only|writable/i;
const isRoot = process.getuid() === 0;
const nobody = 65_534;
const shipped = ['dist', 'prompts', 'package.json', `node_modules/${sqlitePackage}`];

export function readOnly() {
	return {
		...forEachChange(async (scene) => {
			const { repo } = scene;
			const folders = ['.', '.fuel', '.fuel/plans'];
			const unprivileged = userFor(repo);
			for (const folder of folders) {
				scene.reset();
				const result = await unprivileged(async () => ended(await scene.start(() => setMode(repo, folder, 'a-w'))));
				await scene.judgeExit(result, `a read-only ${folder}`, cause);
			}
			return `in ${folders.length} places; ${scene.summary}`;
		}),
		reading: () => inProject(read),
	};
}

async function read(repo) {
	const [{ id }] = await accept(repo, bigPlan(5));
	const commands = [['ready'], ['show', id], ['epics'], ['export'], ['plan', 'list'], ['plan', 'check']];
	const runAll = () => Promise.all(commands.map((args) => repo.fuel(...args)));
	const expected = await runAll();
	const found = await userFor(repo)(() => {
		setMode(repo, '.', 'a-w');
		return runAll();
	});
	for (const result of found) expectSuccess(result);
	const stable = ({ stdout }) => stdout.replace(/"exported_at": *"[^"]*"/, '');
	assert.deepEqual(found.map(stable), expected.map(stable));
	return `${commands.length} commands that only read still work`;
}

function setMode(repo, folder, mode) {
	execFileSync('chmod', ['-R', mode, repo.path(folder)]);
}

/** Gives a function that runs its work with Fuel as an ordinary user, and then makes the project writable again. */
function userFor(repo) {
	if (isRoot) copyPrograms(repo);
	const setOwner = (uid) => isRoot && execFileSync('chown', ['-Rh', `${uid}:${uid}`, repo.top]);
	return async (work) => {
		setOwner(nobody);
		repo.user = isRoot ? { uid: nobody, gid: nobody } : {};
		try {
			return await work();
		} finally {
			repo.user = {};
			setOwner(0);
			setMode(repo, '.', 'u+w');
		}
	};
}

// The checkout may lie where only root can read.
function copyPrograms(repo) {
	const copy = join(repo.top, 'fuel');
	mkdirSync(copy);
	for (const name of shipped)
		cpSync(fileURLToPath(new URL(`../${name}`, import.meta.url)), join(copy, name), { recursive: true });
	repo.command = [process.execPath, join(copy, 'dist/bin/fuel.cjs')];
	repo.env.FUEL_CLAUDE_BIN = join(copy, 'claude');
	copyFileSync(claudeBin, repo.env.FUEL_CLAUDE_BIN);
	chmodSync(repo.env.FUEL_CLAUDE_BIN, 0o755);
}
