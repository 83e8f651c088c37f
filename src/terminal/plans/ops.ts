import { describeRevision, unifiedDiff } from '../../plan/diff.ts';
import type { OpsPreview } from '../../plan/ops/batch.ts';
import { decodeText } from '../../system/encoding.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { diffLines } from './diff.ts';
import { bold, dim, yellow } from '../style.ts';
import { clean, cleanLine } from '../text.ts';
import { paragraphs } from '../work.ts';

/** A batch as every front end shows it, and as `--json` prints it. */
export interface OpsJson {
	files: {
		plan_file: string;
		title: string;
		epic_id: string | null;
		change: 'create' | 'update' | 'delete';
		summary: string;
		diff: string;
	}[];
	commentary: string[];
	warnings: string[];
}

const verbs = { create: 'Create', update: 'Update', delete: 'Delete' };

export function opsJson(project: Project, { files, commentary, warnings }: OpsPreview): OpsJson {
	return {
		files: files.map(({ path, title, epicId, before, after }) => {
			const name = projectPath(project, path);
			const [old = '', now = ''] = [before, after].map((bytes) => bytes && decodeText(bytes));
			return {
				plan_file: name,
				title,
				epic_id: epicId ?? null,
				change: before ? (after ? 'update' : 'delete') : 'create',
				summary: before && after ? describeRevision(old, now) : '',
				diff: unifiedDiff(name, old, now),
			};
		}),
		commentary,
		warnings,
	};
}

export function opsLines({ files, commentary, warnings }: OpsJson): string[] {
	const parts = [
		...commentary.map((text) =>
			clean(text)
				.split('\n')
				.map((line) => `${dim('Note:')} ${line}`),
		),
		...files.map(({ change, title, summary, diff }) => [
			`${bold(`${verbs[change]} "${cleanLine(title)}"`)}${summary ? `: ${cleanLine(summary)}` : ''}`,
			...diffLines(diff),
		]),
		files.length === 0 ? ['No plan changes.'] : [],
		warnings.map((text) => `${yellow('warning')}: ${cleanLine(text)}`),
	];
	return paragraphs(parts);
}
