// A key press until the chat has painted it, in a short conversation and a long one that are open side by side.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { medians } from '../measure.js';
import { description, range } from '../plans.js';

const reply = `I **read** \`src/server.js\`.\n\n${`- ${description}\n`.repeat(6)}\n\`\`\`js\nlimit(request);\n\`\`\`\n\nWhat next?`;
const clearLine = '\x15';
// The chat paints at most every 16 ms, and that wait is not what is measured.
const keyGapMs = 30;

export async function measure(bench) {
	const turns = bench.size(200, 3);
	const repo = bench.project();
	await repo.script(() => reply);
	const [early, late] = [await chatAfter(repo, 2), await chatAfter(repo, turns)];
	const times = await medians({ early: () => keyToPaint(early), late: () => keyToPaint(late) }, bench.rounds(51, 5));
	return [
		{
			what: `a key until it is painted, turn ${turns}`,
			value: times.late,
			against: ['turn 2', times.early],
			atMost: 2,
		},
	];
}

async function chatAfter(repo, turns) {
	const terminal = openTerminal(repo, ['plan']);
	await terminal.waitFor('Enter sends');
	for (const turn of range(turns)) {
		const seen = terminal.raw.length;
		terminal.press(`Message ${turn}${keys.enter}`);
		await until(() => /What next\?[^]*Enter sends/.test(terminal.raw.slice(seen)));
	}
	await terminal.waitFor('What next?', turns);
	return terminal;
}

async function keyToPaint(terminal) {
	terminal.press(clearLine);
	await sleep(keyGapMs);
	const painted = terminal.nextOutput('§');
	const pressedAt = performance.now();
	terminal.press('§');
	return (await painted) - pressedAt;
}
