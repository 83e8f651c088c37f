// Apart from the rest, as only this needs the Markdown parser.
import { basename } from 'node:path';
import { parsePlan } from '../../plan/parse.ts';
import { idInName, readPlanFiles } from '../../plan/store.ts';
import type { Project } from '../../project/project.ts';
import type { Candidate } from './live.ts';

/** An accepted plan by its epic's id, and a draft by its file's name. */
export function planCandidates(project: Project): Candidate[] {
	return readPlanFiles(project).map(({ path, text }) => {
		// The title is at the top, and a long plan is slow to parse.
		const { id, title } = parsePlan(text.slice(0, 2000));
		return { value: id ?? idInName(path) ?? basename(path), title };
	});
}
