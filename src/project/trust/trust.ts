import { FuelError } from '../../system/errors.ts';
import { type Project, projectPath, runVariable } from '../project.ts';
import { writtenByUser } from './authors.ts';
import { type Setting, settingsNeedingTrust, settingText } from './settings.ts';
import { TrustStore } from './store.ts';

/** The settings in `data` that still need the user's yes. Those that the user wrote are trusted from now on. */
export function untrustedSettings(project: Project, env: NodeJS.ProcessEnv, data: unknown): Setting[] {
	const store = new TrustStore(project, env);
	const unknown = settingsNeedingTrust(data).filter((setting) => !store.has(setting));
	if (unknown.length === 0) return [];
	const own = writtenByUser(project, env, data, unknown);
	// Inside a run, the uncommitted edit is a task's.
	if (!env[runVariable]) store.add(own);
	return unknown.filter((setting) => !own.includes(setting));
}

export function untrustedLines(project: Project, settings: readonly Setting[]): string[] {
	return [
		`${projectPath(project, project.configFile)} has settings that you have not trusted yet:`,
		...settings.map((setting) => `  ${visible(settingText(setting))}`),
		'Such settings can run programs, send your code or keys elsewhere, or widen the sandbox.',
	];
}

export function untrustedError(project: Project, settings: readonly Setting[]): FuelError {
	return new FuelError('untrusted', untrustedLines(project, settings).join('\n'), {
		hint: 'To accept them, run `fuel trust`, or `fuel trust --yes` in a script.',
	});
}

// Escaped, so that what the user reads is what they trust.
function visible(text: string): string {
	return text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
