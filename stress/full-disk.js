// A disk that fills up during a change: a small tmpfs where one may be mounted, else a limit on the size of files.
import { spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { numbers } from './changes.js';
import { ended, forEachChange } from './scene.js';

const page = 4096;
export const cause = /disk is full|free (some )?space|no space left|file too (large|big)|file size limit/i;

export function fullDisk({ quick }) {
	return forEachChange(async (scene, random) => {
		const disk = smallDisk(scene.repo, scene.repo.root, scene.repo.path('.git/filler'));
		const trials = quick ? 4 : 16;
		for (const trial of numbers(trials)) {
			// From no room at all to enough, and closer together where little is left.
			const pages = trial === 1 ? 0 : Math.floor(((trial - random()) / trials) ** 2 * 256);
			scene.reset();
			disk.prepare?.(pages);
			const result = await ended(await scene.start(() => disk.fill?.(pages)));
			disk.free();
			await scene.judgeExit(result, `a disk with ${pages * 4} KB free`, cause);
		}
		return `${trials} times on ${disk.name}; ${scene.summary}`;
	});
}

/** `filler` is where in `folder` a file can take up the room. Call `prepare` before Fuel starts, and then `fill`. */
export function smallDisk(repo, folder, filler) {
	if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', folder]).status !== 0) return sizeLimit(repo);
	repo.defer(() => spawnSync('umount', ['--lazy', folder]));
	return {
		name: 'a tmpfs',
		fill(pages) {
			const { bavail, bsize } = statfsSync(folder);
			writeFileSync(filler, Buffer.alloc(bavail * bsize - pages * page));
		},
		free: () => rmSync(filler),
	};
}

function sizeLimit(repo) {
	const { command } = repo;
	return {
		name: 'a limit on file size',
		prepare(pages) {
			// The limit holds from the start, so a conversation needs enough of it to write its draft.
			const blocks = ((pages + 4) * page) / 512;
			repo.command = ['sh', '-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', ...command];
		},
		free: () => (repo.command = command),
	};
}
