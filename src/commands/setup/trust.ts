import { findUntrusted } from '../../project/config/load.ts';
import type { Project } from '../../project/project.ts';
import type { Setting } from '../../project/trust/settings.ts';
import { TrustStore } from '../../project/trust/store.ts';
import { untrustedError, untrustedLines } from '../../project/trust/trust.ts';
import { count } from '../../system/words.ts';
import { requireYes } from '../../terminal/confirm.ts';
import { isTerminal, note, print, printJson } from '../../terminal/output.ts';
import { command } from '../cli/command.ts';

export const group = 'Connect and set up';

export const commands = [
	command({
		name: 'trust',
		summary: 'Accept the committed settings that run programs, get keys or code, or widen the sandbox',
		details: 'Fuel remembers each value outside the repository, and asks again only about new ones.',
		options: {
			yes: { short: 'y', help: 'Trust them without asking, as in CI' },
			forget: { help: 'Forget what you trusted in this clone' },
		},
		examples: ['fuel trust', 'fuel trust --yes'],
		writes: true,
		async run({ options, project, json }) {
			if (options.forget) new TrustStore(project, process.env).clear();
			const trusted = options.forget ? [] : await requireTrust(project, { json, yes: options.yes });
			if (json) return printJson({ trusted });
			if (options.forget) return print('Forgot what you trusted in this clone.');
			return print(trusted.length > 0 ? `Trusted ${count(trusted.length, 'setting')}.` : 'Nothing needs your trust.');
		},
	}),
];

/** Asks about the settings that need trust, and gives them. A command calls it before it changes anything. */
export async function requireTrust(
	project: Project,
	{ json, yes = false }: { json: boolean; yes?: boolean },
): Promise<Setting[]> {
	const settings = findUntrusted(project, process.env);
	if (settings.length === 0) return [];
	if (!yes && (json || !isTerminal('stdin'))) throw untrustedError(project, settings);
	if (!json) note(untrustedLines(project, settings));
	await requireYes('Trust them?', { yes, json });
	new TrustStore(project, process.env).add(settings);
	return settings;
}
