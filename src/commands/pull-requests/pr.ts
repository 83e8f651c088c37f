import { loadConfig } from '../../project/config/load.ts';
import { inRepository } from '../../repository/repository.ts';
import { requireRemotes } from '../../ship/destination.ts';
import { requireGh } from '../../ship/gh.ts';
import { errorCode, FuelError, usageError } from '../../system/errors.ts';
import { requireYes } from '../../terminal/confirm.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { proposalLines, pushLines } from '../../terminal/pull-request.ts';
import { dim } from '../../terminal/style.ts';
import { cleanLine } from '../../terminal/text.ts';
import { findEpic } from '../../tracker/work/ids.ts';
import { command } from '../cli/command.ts';
import { noSandbox } from '../options.ts';
import { requireConsent } from '../setup/consent.ts';
import { requireReleased } from './fix.ts';
import { bodyOf, factsOf, prepare, publish, type Shipping } from './shipping.ts';
import { watch, watchLimits } from './watch.ts';

export const pr = command({
	name: 'pr',
	summary: "Check and push an epic's branch, and open or update its pull request",
	details:
		"Fuel runs the epic's checks on the commit, writes the text with no model, and shows it before anything is pushed. Broken or unfinished work makes it a draft.",
	args: { epic: { complete: 'epic' } },
	options: {
		base: { value: 'BRANCH', help: "The branch to merge into (default: the one that the epic's was made from)" },
		yes: { short: 'y', help: 'Do not ask' },
		'dry-run': { help: 'Run the checks and print the text, but push nothing' },
		watch: { help: 'Follow it until it is green: fix failed checks and conflicts, and push each fix' },
		...watchLimits,
		...noSandbox,
	},
	examples: ['fuel pr e-3fa9c1', 'fuel pr e-3fa9c1 --dry-run', 'fuel pr e-3fa9c1 --watch --max-usd 5'],
	writes: true,
	async run(invocation) {
		const { args, options, tracker, project, json } = invocation;
		const { env } = process;
		if (options.watch && options['dry-run']) throw usageError('Choose one of --watch and --dry-run.');
		if (!options.watch && (options['max-fixes'] ?? options['max-minutes'] ?? options['max-usd']) !== undefined)
			throw usageError('--max-fixes, --max-minutes and --max-usd are for --watch.');
		if (options.watch) requireGh(env, '--watch', 'leave --watch out');
		await requireConsent(project, { json });
		return inRepository(tracker, env, async (db, repository) => {
			const epic = findEpic(db, args.epic);
			if (options.watch) requireReleased(epic);
			const shipping: Shipping = {
				db,
				repository,
				config: loadConfig(project, env),
				env,
				json,
				epicId: epic.id,
				base: options.base,
				hasTerminal: true,
				signal: new AbortController().signal,
				onActivity: (text) => note(json ? [] : dim(cleanLine(text))),
			};
			const proposal = await prepare(shipping, options['dry-run']);
			if (!json) print(proposalLines(proposal.title, bodyOf(proposal)));
			if (!json) note(pushLines(proposal));
			if (options['dry-run'])
				return json ? printJson({ ...factsOf(shipping, proposal), pushed: false, url: null, created: false }) : 0;
			const { push, base } = requireRemotes(proposal);
			const what = `${proposal.branch}${options.watch ? ', and each fix after it,' : ''}`;
			const question = `Push ${what} to ${push.name}, for a pull request${base.name === push.name ? '' : ` to ${base.name}`}?`;
			await requireYes(cleanLine(question), { yes: options.yes, json }).catch((error: unknown) => {
				// The plan may have got its commit.
				throw errorCode(error) === 'declined' ? new FuelError('declined', 'Nothing was pushed.') : error;
			});
			const published = await publish(shipping, proposal);
			return options.watch && published ? await watch(invocation, shipping, published, proposal) : 0;
		});
	},
});
