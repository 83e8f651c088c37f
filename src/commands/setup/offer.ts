import { LackingSettings, writeAdditions } from '../../project/config/additions.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { askYes } from '../../terminal/confirm.ts';
import { isTerminal, note } from '../../terminal/output.ts';
import { clean } from '../../terminal/text.ts';

/** Does the work. If it fails for want of settings, offers to write them, and does it again. Gives the exit code. */
export async function offeringSettings(
	{ project, json }: { project: Project; json: boolean },
	work: () => Promise<number>,
): Promise<number> {
	for (;;) {
		try {
			return await work();
		} catch (error) {
			if (!(error instanceof LackingSettings) || error.additions.length === 0 || json || !isTerminal('stdin'))
				throw error;
			note(clean(`${error.message}\n${error.hint}`));
			if (!(await askYes('Write these lines, and try again?'))) return error.exitCode;
			writeAdditions(project, error.additions);
			note(`Wrote ${projectPath(project, project.configFile)}.`);
		}
	}
}
