import { packagePath } from '../../system/package.ts';
import { runInTerminal } from '../../system/processes.ts';
import { type LiveBoard, showLiveBoard } from '../../terminal/live-board.ts';
import { readCatalog } from '../cli/spec.ts';

export function runLiveBoard(draw: LiveBoard['draw'], cwd: string): Promise<number> {
	const names = readCatalog()
		.filter(({ group }) => group)
		.map(({ name }) => name);
	return showLiveBoard({
		draw,
		commands: names.sort((left, right) => left.length - right.length),
		run: (words) => runFuel(words, cwd),
	});
}

async function runFuel(words: string[], cwd: string): Promise<void> {
	await runInTerminal(process.execPath, [packagePath('dist/bin/fuel.cjs'), ...words], { cwd, env: process.env });
}
