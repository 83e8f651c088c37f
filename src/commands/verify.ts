import { loadConfig } from '../project/config/load.ts';
import { runVariable } from '../project/project.ts';
import { recordVerified, specificationOf } from '../proof/specification.ts';
import { commandsIn, isTrouble, presentCommit, suggestedCheck, type Tried, tryItems } from '../proof/trial.ts';
import { inRepository } from '../repository/repository.ts';
import { isSandboxOn } from '../sandbox/availability.ts';
import { shortHash } from '../system/git.ts';
import { count, listSome } from '../system/words.ts';
import { requireYes } from '../terminal/confirm.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { suggestionLines, toTryLines, triedLines } from '../terminal/plans/trial.ts';
import { dim, red } from '../terminal/style.ts';
import { cleanLine } from '../terminal/text.ts';
import { command } from './cli/command.ts';
import { noSandbox } from './options.ts';
import { requireConsent } from './setup/consent.ts';

export const verify = command({
	name: 'verify',
	summary: "Run a plan's commands: unfinished items should fail, and delivered ones still hold",
	details:
		'They run on the current commit, in a workspace, and no model is called. With no plan, it takes every delivered criterion. The exit code is 1 if one broke, or a command cannot run.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: {
		yes: { short: 'y', help: 'Also run commands that were never accepted here, without asking' },
		...noSandbox,
	},
	examples: ['fuel verify e-3fa9c1', 'fuel verify --yes'],
	writes: false,
	async run({ args, options, tracker, project, cwd, json }) {
		const { env } = process;
		await requireConsent(project, { json });
		const config = loadConfig(project, env);
		return inRepository(tracker, env, async (db, repository) => {
			const request = {
				reference: args.plan,
				cwd,
				head: await presentCommit(repository),
				projectChecks: config.verify,
			};
			const specification = await specificationOf(db, repository, request);
			const { commit, items, unaccepted, notes } = specification;
			note(notes.map(cleanLine));
			if (commandsIn(unaccepted).length > 0) {
				note(['These commands were never accepted here:', ...toTryLines(config.workspace.setup, unaccepted)]);
				await requireYes(isSandboxOn(env) ? 'Run them in the sandbox?' : 'Run them, with your rights?', {
					yes: options.yes,
					json,
				});
			}
			const onActivity = (text: string): void => (json ? undefined : note(dim(cleanLine(text))));
			const trial = { repository, config, env, onActivity, signal: new AbortController().signal };
			const results = commandsIn(items).length > 0 ? await tryItems(items, commit, trial) : [];
			// Inside a run, Fuel writes nothing.
			const verified = env[runVariable] ? [] : recordVerified(db, specification, results);
			const unchecked = items.filter((item) => item.isDelivered && item.verify.length === 0).map(({ name }) => name);
			const ok = !results.some(isTrouble);
			if (json) printJson({ ok, commit, results, unchecked, verified });
			else {
				print([...triedLines(results), conclusion(results, commit)]);
				if (unchecked.length > 0) note(`With no command, and so not checked: ${cleanLine(listSome(unchecked))}.`);
				if (verified.length > 0) note(`Verified here from now on: ${listSome(verified)}.`);
				note(suggestionLines(suggestedCheck(project.root, config, env)));
			}
			return ok ? 0 : 1;
		});
	},
});

function conclusion(results: readonly Tried[], commit: string): string {
	if (results.length === 0) return 'There is no command to run.';
	const troubles = Object.entries({ broken: 'Broken', cannot_run: 'Cannot run' }).flatMap(([wanted, words]) => {
		const names = new Set(results.filter(({ outcome }) => outcome === wanted).flatMap(({ items }) => items));
		return names.size > 0 ? red(`${words}: ${cleanLine(listSome([...names]))}.`) : [];
	});
	const ran = count(new Set(results.map((tried) => tried.command)).size, 'command');
	return `Ran ${ran} on ${shortHash(commit)}. ${troubles.join(' ') || 'Nothing is broken.'}`;
}
