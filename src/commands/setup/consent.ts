import type { Project } from '../../project/project.ts';
import { requireSandbox } from '../../sandbox/availability.ts';
import { askYes } from '../../terminal/confirm.ts';
import { isTerminal } from '../../terminal/output.ts';
import { requireTrust } from './trust.ts';

/** Before a command runs the project's code: asks to trust its settings and, if the sandbox can't start, to go without. */
export async function requireConsent(project: Project, { json }: { json: boolean }): Promise<void> {
	await requireTrust(project, { json });
	await requireSandbox(process.env, json || !isTerminal('stdin') ? undefined : askYes);
}
