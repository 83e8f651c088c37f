// The work that a plan asks for, apart from where and how it is written.
import { codeSpan, withoutFormatting } from './syntax/inline.ts';
import type { KeyedPlan } from './keys.ts';
import { goalKey, isRetired, type TaskContent, taskDefaults } from './model.ts';

export const specFields = [
	'title',
	'description',
	'after',
	'covers',
	'files',
	'verify',
	'priority',
	'complexity',
	'type',
	'lane',
	'labels',
] as const;

export type SpecField = (typeof specFields)[number];

export interface TaskSpec extends Omit<TaskContent, 'key' | 'files'> {
	key: string;
	files: string[];
}

/** A self-guided plan asks for one task, which stands for all its criteria. */
export function specsOf({ mode, title, tasks, criteria: written }: KeyedPlan): TaskSpec[] {
	if (mode === 'pre-planned') {
		return tasks.map(({ line: _line, endLine: _endLine, box: _box, ...task }) => ({
			...task,
			files: task.files.map(({ path }) => path),
		}));
	}
	if (written.length === 0) return [];
	const criteria = written.filter((criterion) => !isRetired(criterion));
	const lines = criteria.map((criterion) =>
		[`- ${criterion.key} ${criterion.title}`, ...criterion.verify.map(codeSpan)].join(' '),
	);
	return [
		{
			...taskDefaults,
			key: goalKey,
			title,
			description: lines.join('\n'),
			done: criteria.every(({ done }) => done),
			complexity: 'moderate',
			covers: criteria.map(({ key }) => key),
			after: [],
			files: [],
			verify: [],
			labels: [],
		},
	];
}

/** What a formatter may change, and the order of a set, do not count. */
export function changedFields(before: TaskSpec, after: TaskSpec): SpecField[] {
	return specFields.filter((field) => comparable(before, field) !== comparable(after, field));
}

export function sameWording(left: string, right: string): boolean {
	return left === right || withoutFormatting(left) === withoutFormatting(right);
}

function comparable(spec: TaskSpec, field: SpecField): string {
	if (field === 'description') return withoutFormatting(spec.description);
	if (field === 'title') return spec.title.replaceAll('*', '_');
	const value = spec[field];
	return JSON.stringify(Array.isArray(value) && field !== 'verify' ? value.toSorted() : value);
}
