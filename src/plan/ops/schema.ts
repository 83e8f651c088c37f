// The one definition of a batch of operations: it validates input and gives the published JSON Schema.
import * as z from 'zod';
import { FuelError } from '../../system/errors.ts';
import { valueAt } from '../../system/values.ts';
import { closest, listSome } from '../../system/words.ts';
import { plainLine } from '../write/render.ts';

export const opsLimits = { bytes: 16 * 1024 * 1024, actions: 10_000, title: 1000, text: 100_000 };

const words = (maxLength: number): z.ZodString =>
	z
		.string()
		.max(maxLength)
		.regex(/[^\s\x00-\x1f\x7f-\x9f]/, 'is empty')
		.refine((text) => plainLine(text) !== '', 'is empty');
const position = z.int().min(1);

const selector = z
	.strictObject({
		title: words(opsLimits.text).optional().describe("The plan's whole title, in any case"),
		index: position.optional().describe("The plan's number in `fuel plan list`, from 1"),
	})
	.refine(
		({ title, index }) => title === undefined || index === undefined,
		'has both title and index; give exactly one',
	)
	.refine(({ title, index }) => (title ?? index) !== undefined, 'has neither title nor index; give exactly one')
	.meta({ description: 'One plan, by exactly one of title and index', minProperties: 1, maxProperties: 1 });

const action = z.discriminatedUnion('action', [
	z
		.strictObject({ action: z.literal('plan_create'), title: words(opsLimits.title) })
		.describe('Creates an empty draft. No other plan may have its title'),
	z
		.strictObject({ action: z.literal('plan_delete'), selector })
		.describe("Deletes a plan's file. Refused while its epic has unfinished tasks"),
	z
		.strictObject({
			action: z.literal('plan_item_add'),
			selector,
			text: words(opsLimits.text).describe("The task's title, as one line of plain text with no key or checkbox"),
		})
		.describe("Adds a task after the plan's last one"),
	z
		.strictObject({
			action: z.literal('plan_item_remove'),
			selector,
			item_index: position.describe("The task's number in `fuel plan show`, from 1"),
		})
		.describe('Removes a task, which renumbers the later ones. Refused if other tasks come after it'),
	z
		.strictObject({ action: z.literal('commentary'), text: z.string().max(opsLimits.text) })
		.describe('Shown to the user. Changes nothing'),
]);

const planOps = z
	.strictObject({
		kind: z.literal('plan_ops'),
		version: z.union([z.string(), z.int()]),
		scope: z.literal('plan'),
		notes: z.string().optional().describe('Ignored'),
		actions: z.array(action).max(opsLimits.actions).describe('Run in order, each seeing the ones before; all or none'),
	})
	.meta({ title: 'Fuel plan operations' });

export type PlanOps = z.infer<typeof planOps>;
export type Action = z.infer<typeof action>;
export type Selector = z.infer<typeof selector>;

const actionNames: string[] = action.options.map(({ shape }) => shape.action.value);

export function parseOps(input: unknown): PlanOps {
	const actions = valueAt(input, ['actions']);
	// Checking each of millions of actions first would take long.
	if (Array.isArray(actions) && actions.length > opsLimits.actions) {
		throw new FuelError(
			'invalid_ops',
			`A batch may have at most ${opsLimits.actions} actions, not ${actions.length}.`,
			{
				hint: 'Split it into several.',
			},
		);
	}
	const { data, error } = planOps.safeParse(input);
	if (data) return data;
	const problems = [...new Set(error.issues.map((issue) => describeIssue(issue, input)))];
	throw new FuelError('invalid_ops', listSome(problems, 8, '\n'), {
		hint: 'Nothing was changed. `fuel plan ops schema` prints the format.',
	});
}

export function opsJsonSchema(): Record<string, unknown> {
	return { ...z.toJSONSchema(planOps, { target: 'draft-7' }) };
}

/** How messages name an action. `index` counts from 0. */
export function actionLabel(index: number, name: unknown): string {
	return `Action ${index + 1}${typeof name === 'string' && actionNames.includes(name) ? ` (${name})` : ''}`;
}

/** A value from the input, short enough for a message. */
export function quote(value: unknown): string {
	if (typeof value === 'string') return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
	if (typeof value !== 'object' || value === null) return String(value);
	return Array.isArray(value) ? 'a list' : 'an object';
}

function describeIssue(issue: z.core.$ZodIssue, input: unknown): string {
	const [, index, ...inAction] = issue.path;
	const isInAction = typeof index === 'number';
	const place = isInAction ? actionLabel(index, valueAt(input, ['actions', index, 'action'])) : 'Invalid operations';
	return `${place}: ${causeOf(issue, (isInAction ? inAction : issue.path).join('.'), valueAt(input, issue.path))}.`;
}

function causeOf(issue: z.core.$ZodIssue, field: string, value: unknown): string {
	if (issue.code === 'unrecognized_keys')
		return `unknown key ${listSome(issue.keys.map(quote))}${field ? ` in ${field}` : ''}`;
	if (field === '') return `expected a JSON object, not ${quote(value)}`;
	if (value === undefined) return `${field} is missing`;
	if (field === 'action') {
		const guess = typeof value === 'string' ? closest(value, actionNames) : undefined;
		return `unknown action ${quote(value)}; use ${guess ?? `one of ${actionNames.join(', ')}`}`;
	}
	if (field === 'version') return `version must be a string or an integer, not ${quote(value)}`;
	if (field.endsWith('index')) {
		const problem = Number.isInteger(value) ? 'is out of range' : 'is not a whole number';
		return `${field} ${quote(value)} ${problem}; it counts from 1`;
	}
	if (issue.code === 'invalid_value') return `${field} must be ${quote(issue.values[0])}, not ${quote(value)}`;
	if (issue.code === 'too_big') return `${field} may have at most ${issue.maximum} characters`;
	if (issue.code !== 'invalid_type') return `${field} ${issue.message}`;
	return `${field} must be ${issue.expected === 'string' ? 'a' : 'an'} ${issue.expected}, not ${quote(value)}`;
}
