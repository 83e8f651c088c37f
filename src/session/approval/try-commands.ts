// /try: the plan's commands run once, at the user's word, before anything is paid for them.
import { loadConfig } from '../../project/config/load.ts';
import { prompt } from '../../project/prompts.ts';
import { commandsIn, type Item, presentCommit, tryItems } from '../../proof/trial.ts';
import { openRepository } from '../../repository/repository.ts';
import { isSandboxOn, requireSandbox } from '../../sandbox/availability.ts';
import { shortHash } from '../../system/git.ts';
import { verifiableAfter } from '../../tracker/accept/outcome.ts';
import { type Acceptance, previewAlone } from '../../tracker/accept/preview.ts';
import type { Conversation, Next } from '../conversation.ts';
import { isYes } from '../dialogue.ts';
import type { Exchange } from '../planner/exchange.ts';

export async function tryCommands(conversation: Conversation, exchange: Exchange): Promise<Next | void> {
	const { project, tracker, env, document, dialogue, notes, tried, smallChange } = conversation;
	const { file } = document;
	const items = file ? itemsToTry(tracker.use((db) => previewAlone(db, file))) : [];
	if (commandsIn(items).length === 0) return dialogue.notice('The plan has no `verify` command to try.');
	const config = loadConfig(project, env);
	await requireSandbox(env);
	const repository = await openRepository(project, env);
	const commit = await presentCommit(repository);
	dialogue.emit({
		type: 'to_try',
		setup: config.workspace.setup,
		items: items.map(({ name, verify }) => ({ name, verify })),
	});
	const text = `Run these on ${shortHash(commit)}, in ${isSandboxOn(env) ? 'the sandbox' : 'a workspace and with your rights'}?`;
	const answer = await dialogue.ask({ kind: 'try', text });
	if (answer?.text) return { from: 'user', text: answer.text };
	if (!isYes(answer)) return dialogue.notice('Nothing was run.');

	const controller = new AbortController();
	const { signal } = controller;
	const onActivity = (label: string): void => dialogue.emit({ type: 'working', label });
	const results = await exchange
		.atWork(
			() => controller.abort(),
			() => tryItems(items, commit, { repository, config, env, signal, onActivity }),
		)
		.catch((error: unknown) => {
			if (!signal.aborted) throw error;
		});
	if (!results) return dialogue.notice('Stopped.');
	for (const { command, outcome } of results) tried.set(command, outcome);
	dialogue.emit({ type: 'tried', commit, results });
	const listed = results.map(({ items: keys, ...rest }) =>
		prompt('planner-notes#tried-command', { ...rest, keys: keys.join(' ') }),
	);
	const report = prompt('planner-notes#tried', { results: listed.join('\n') });
	// An exit code cannot tell missing work from a crash, so the planner reads the output, unless the user's own
	// check stands in for the planner.
	if (!smallChange?.verify.length && results.some(({ outcome }) => outcome !== 'holds'))
		return { from: 'fuel', text: report };
	notes.push(report);
	return undefined;
}

function itemsToTry(acceptance: Acceptance): Item[] {
	const files = acceptance.plan.tasks.flatMap((task) => task.files.map(({ path }) => path));
	return verifiableAfter(acceptance).map(({ key, verify, done }) => ({ name: key, verify, isDelivered: done, files }));
}
