// What each step answers. Strict providers want every field required, so one that may be empty is nullable.
import * as z from 'zod';
import type { LoopState, StepRole } from '../../tracker/runs/runs.ts';

const stopReasons = ['budget_exceeded', 'dependency_blocked', 'verify_missing', 'replan_required'] as const;
export type StopReason = (typeof stopReasons)[number];

const texts = z.array(z.string());
const workSteps = z.array(z.object({ id: z.string(), text: z.string() }));
const command = z.string().refine((text) => !text.includes('\0'), 'a command cannot hold a NUL character');
const criterion = z.object({ id: z.string(), text: z.string(), checks: z.array(command) });

const question = z.object({
	text: z.string(),
	choices: texts.default([]),
	check: z.object({ old: command, new: command }).nullable().default(null),
});

const common = {
	status: z.enum(['ok', 'stop', 'error']),
	summary: z.string(),
	stop_reason: z.enum(stopReasons).nullable().default(null),
	question: question.nullable().default(null),
};

const planOutput = z.object({
	acceptance_criteria: z.object({ effective: z.array(criterion) }),
	work_plan: z.object({ do_steps: workSteps, check_steps: workSteps }),
});

const doOutput = z.object({
	execution: z.object({ executed_step_ids: texts, skipped_step_ids: texts }),
	commit_subject: z.string().nullable().default(null),
	implementation_notes: texts.default([]),
	interfaces_created: texts.default([]),
});

const checkOutput = z.object({
	acceptance_results: z.array(
		z.object({ ac_id: z.string(), result: z.enum(['PASS', 'FAIL', 'UNKNOWN']), notes: z.string() }),
	),
	verdict: z.object({ status: z.enum(['PASS', 'FAIL', 'PARTIAL']) }),
	missing: texts.default([]),
	caveats: texts.default([]),
	counterexample: z.object({ text: z.string(), command }).nullable().default(null),
	withdrawn: texts.default([]),
	screenshots: z.array(z.object({ ac_id: z.string(), path: z.string() })).default([]),
});

const actOutput = z.object({ decision: z.enum(['close', 'replan', 'rollback', 'continue']) });

const shapes = {
	plan: z.object({ ...common, plan_output: planOutput.nullable().default(null) }),
	do: z.object({ ...common, do_output: doOutput.nullable().default(null) }),
	check: z.object({ ...common, check_output: checkOutput.nullable().default(null) }),
	act: z.object({ ...common, act_output: actOutput.nullable().default(null) }),
};

export type Outputs = { [Role in StepRole]: z.output<(typeof shapes)[Role]> };
export type StepOutput = Pick<Outputs[StepRole], keyof typeof common>;
export type EffectiveCriterion = z.output<typeof criterion>;
export type Decision = z.output<typeof actOutput>['decision'];
export type CheckOutput = z.output<typeof checkOutput>;

const contracts: { [Role in StepRole]: z.ZodType<Outputs[Role]> } = shapes;

export function schemaOf(role: StepRole): z.core.JSONSchema.BaseSchema {
	return z.toJSONSchema(contracts[role], {
		target: 'draft-7',
		override: ({ jsonSchema }) => {
			delete jsonSchema.default;
		},
	});
}

export function latestOutput<Role extends StepRole>(
	state: Pick<LoopState, 'outputs'> | undefined,
	role: Role,
): Outputs[Role] | undefined {
	return readOutput(role, state?.outputs[role]).output;
}

/** What every answer of Fuel's own begins with. */
export const ok = { status: 'ok', stop_reason: null, question: null } as const;

export function bodyOf<Body>(body: Body | null): Body {
	if (body === null) throw new Error('An output with the status ok has no body.');
	return body;
}

/** The output, or what is wrong with it. */
export function readOutput<Role extends StepRole>(
	role: Role,
	value: unknown,
): { output: Outputs[Role]; problem?: undefined } | { output?: undefined; problem: string } {
	if (value === undefined) return { problem: 'there was no structured output' };
	const { data, error } = contracts[role].safeParse(value);
	if (error)
		return {
			problem: error.issues
				.slice(0, 8)
				.map(({ path, message }) => `${path.join('.') || 'output'}: ${message}`)
				.join('; '),
		};
	if (data.question && data.status !== 'stop') return { problem: 'status: must be stop when there is a question' };
	if (data.status === 'stop' && data.stop_reason === null)
		return { problem: 'stop_reason: required when status is stop' };
	const lacksBody = Object.entries(data).some(([key, body]) => key === `${role}_output` && body === null);
	if (data.status === 'ok' && lacksBody) return { problem: `${role}_output: required when status is ok` };
	return { output: data.status === 'stop' ? data : { ...data, stop_reason: null } };
}
