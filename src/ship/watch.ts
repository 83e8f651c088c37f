// Waits until GitHub has something to say about the commit that was pushed.
import { setTimeout as sleep } from 'node:timers/promises';
import { listSome } from '../system/words.ts';
import { type Failure, readFailures } from './feedback.ts';
import type { GitHub, PullRequest } from './github.ts';

export type Verdict =
	| { type: 'green' | 'merged' | 'closed' | 'moved' | 'no_checks' }
	| { type: 'out_of_time' }
	| { type: 'conflict' }
	| { type: 'held'; names: string }
	| { type: 'failed'; failures: Failure[] };

interface Watched {
	github: GitHub;
	pull: PullRequest;
	commit: string;
	/** Whether the remote's branch is still at that commit. The API may lag behind a push. */
	isAtRemote: () => Promise<boolean>;
	deadline: number;
	onWait: (text: string) => void;
}

type Look = Verdict | { type: 'pending' | 'unreported'; text: string };

const [firstPauseMs, longestPauseMs] = [3000, 30_000];
const firstCheckMs = 180_000;
const maxErrors = 6;

export async function awaitVerdict(watched: Watched): Promise<Verdict> {
	const start = Date.now();
	let last: Look | undefined;
	let errors = 0;
	for (let pause = firstPauseMs; Date.now() < watched.deadline; pause = Math.min(pause * 2, longestPauseMs)) {
		const look = await lookAt(watched).catch((error: unknown) =>
			++errors < maxErrors ? undefined : Promise.reject(error),
		);
		if (look) errors = 0;
		if (look && 'text' in look) {
			if (look.type === 'unreported' && Date.now() - start > firstCheckMs) return { type: 'no_checks' };
			if (!last || !('text' in last) || last.text !== look.text) watched.onWait(look.text);
			// Checks appear one by one, so green must last for a second look.
		} else if (look && (look.type !== 'green' || last?.type === 'green')) return look;
		last = look;
		await sleep(Math.min(pause, watched.deadline - Date.now()));
	}
	return { type: 'out_of_time' };
}

async function lookAt({ github, pull: { number }, commit, isAtRemote }: Watched): Promise<Look> {
	const pull = await github.read(number);
	if (pull.state === 'closed') return { type: pull.merged_at ? 'merged' : 'closed' };
	const forGitHub = { type: 'pending', text: 'Waiting for GitHub.' } as const;
	if (pull.head.sha !== commit) return (await isAtRemote()) ? forGitHub : { type: 'moved' };
	if (pull.mergeable === false) return { type: 'conflict' };
	const checks = await github.checksOf(commit);
	const named = (wanted: string): string =>
		listSome(
			checks.flatMap(({ name, state }) => (state === wanted ? name : [])),
			4,
		);
	if (checks.length === 0) return { type: 'unreported', text: 'Waiting for the first check.' };
	if (named('pending')) return { type: 'pending', text: `Waiting for ${named('pending')}.` };
	if (named('failed')) return { type: 'failed', failures: await readFailures(github, checks) };
	if (named('held')) return { type: 'held', names: named('held') };
	return pull.mergeable ? { type: 'green' } : forGitHub;
}
