import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { firstError } from '../plan/check.ts';
import { unifiedDiff } from '../plan/diff.ts';
import { errorsIn } from '../plan/model.ts';
import { readOps } from '../plan/ops/read.ts';
import { opsJsonSchema, opsLimits, type PlanOps } from '../plan/ops/schema.ts';
import { comparePlans, type PlanFile } from '../plan/store.ts';
import { errorCode, FuelError, usageError } from '../system/errors.ts';
import { count, listSome } from '../system/words.ts';
import { changeLines } from '../terminal/plans/acceptance.ts';
import { diffLines } from '../terminal/plans/diff.ts';
import { findingLines } from '../terminal/plans/findings.ts';
import { opsJson, opsLines } from '../terminal/plans/ops.ts';
import { isTerminal, note, print, printJson } from '../terminal/output.ts';
import { bold, dim } from '../terminal/style.ts';
import { cleanLine } from '../terminal/text.ts';
import { paragraphs } from '../terminal/work.ts';
import { previewAlone } from '../tracker/accept/preview.ts';
import { type AcceptanceSummary, summarize } from '../tracker/accept/summary.ts';
import type { Database } from '../tracker/db/database.ts';
import { findDrift } from '../tracker/plans/drift.ts';
import { findKnownPlan } from '../tracker/plans/files.ts';
import { applyOps, previewOps } from '../tracker/plans/ops.ts';
import { retireCriterion } from '../tracker/plans/retire.ts';
import { acceptedPlan } from '../tracker/work/epics.ts';
import { findEpic } from '../tracker/work/ids.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { command } from './cli/command.ts';
import { aboutPlan } from './options.ts';

const opsArgs = { file: { complete: 'file' } } as const;
const opsDetails = 'FILE holds one JSON object in the format of `fuel plan ops schema`. With -, it is read from stdin.';

type PlanDiff = AcceptanceSummary & { diff: string };

export const group = 'Change plans';

export const commands = [
	command({
		name: 'plan diff',
		summary: 'Show how a plan differs from what was accepted',
		details: `${aboutPlan} Without one, it shows every draft and every changed plan.`,
		args: { plan: { optional: true, complete: 'plan' } },
		examples: ['fuel plan diff', 'fuel plan diff e-3fa9c1'],
		writes: false,
		run({ args, tracker, cwd, json }) {
			const diffs = tracker.use((db) => {
				const files =
					args.plan === undefined ? findDrift(db).map(({ file }) => file) : [findKnownPlan(db, args.plan, cwd)];
				return files.sort(comparePlans).map((file) => diffOf(db, file));
			});
			if (json) printJson(args.plan === undefined ? diffs : diffs[0]);
			else if (diffs.length > 0) print(paragraphs(diffs.flatMap(partsOf)));
			else note('No changes: there is no draft, and no plan has changed since it was accepted.');
		},
	}),

	command({
		name: 'retire',
		summary: 'Stop holding an epic to a criterion that no longer applies',
		details:
			'The criterion stays in the plan, with your reason. To bring it back, delete that line and accept the plan.',
		args: { criterion: {}, reason: { multiple: true } },
		examples: ['fuel retire e-3fa9c1/AC2 "The v1 API is gone"'],
		writes: true,
		run({ args, tracker, json }) {
			const [, epicPart, written] = /^(.+)\/(.+)$/.exec(args.criterion) ?? [];
			if (!epicPart || !written)
				throw usageError('Name the criterion with its epic, as in e-3fa9c1/AC2.', 'See `fuel epics`.');
			const reason = args.reason.join(' ');
			tracker.use((db) => {
				const epic = findEpic(db, epicPart);
				const { key, text, verify } = retireCriterion(db, epic, written, reason);
				if (json) return printJson({ epic_id: epic.id, key, text, reason });
				print(`Retired ${key} ${cleanLine(text)}`);
				const sharing = listTasks(db, { epicId: epic.id }).filter(
					(task) => task.status !== 'cancelled' && task.verify.some((one) => verify.includes(one)),
				);
				const names = listSome(sharing.map(({ id, plan_key }) => plan_key ?? id));
				return note(
					names
						? `The same command is still a check of ${names}. To drop it there, edit the plan and run \`fuel accept-plan ${epic.id}\`.`
						: [],
				);
			});
		},
	}),

	command({
		name: 'plan ops validate',
		summary: 'Check a batch of operations against the schema',
		details: opsDetails,
		args: opsArgs,
		writes: false,
		async run({ args, cwd, json }) {
			const { actions } = await loadOps(args.file, cwd);
			if (json) printJson({ valid: true, actions: actions.length });
			else print(`Valid: ${count(actions.length, 'action')}.`);
		},
	}),

	command({
		name: 'plan ops preview',
		summary: 'Show what a batch would change, writing nothing',
		details: opsDetails,
		args: opsArgs,
		examples: ['fuel plan ops preview ops.json'],
		writes: false,
		async run({ args, tracker, cwd, json }) {
			const result = opsJson(tracker.project, previewOps(tracker, await loadOps(args.file, cwd)));
			if (json) return printJson({ ...result, applied: false });
			print(opsLines(result));
			if (result.files.length > 0) note('\nPreview only: `fuel plan ops apply` writes it.');
		},
	}),

	command({
		name: 'plan ops apply',
		summary: 'Apply a batch to the plan files; if one operation fails, nothing changes',
		details: opsDetails,
		args: opsArgs,
		examples: ['fuel plan ops apply ops.json', 'fuel plan ops apply - < ops.json'],
		writes: true,
		async run({ args, tracker, cwd, json }) {
			const result = opsJson(tracker.project, applyOps(tracker, await loadOps(args.file, cwd)));
			if (json) return printJson({ ...result, applied: true });
			print(opsLines(result));
			if (result.files.length > 0) print(['', `Applied to ${count(result.files.length, 'plan')}.`]);
			for (const { epic_id, change } of result.files) {
				if (epic_id && change === 'update')
					note(`The tasks of ${epic_id} stay as they are until \`fuel accept-plan ${epic_id}\`.`);
			}
		},
	}),

	command({
		name: 'plan ops schema',
		summary: 'Print the JSON Schema of a batch',
		writes: false,
		run() {
			print(JSON.stringify(opsJsonSchema(), undefined, 2));
		},
	}),
];

function diffOf(db: Database, file: PlanFile): PlanDiff {
	const acceptance = previewAlone(db, file, { landing: { pattern: undefined } });
	const summary = summarize(db.project, acceptance);
	// An editor that changes the line endings has not changed the plan.
	const [before = '', after = ''] = [acceptedPlan(db, acceptance.epic?.id ?? ''), file.text].map((text) =>
		text.replace(/\r\n?/g, '\n'),
	);
	return { ...summary, diff: unifiedDiff(summary.plan_file, before, after) };
}

function partsOf(plan: PlanDiff): string[][] {
	const { title, epic_id, kind, plan_file, findings, diff } = plan;
	const about = [epic_id, kind === 'update' ? '' : 'not accepted yet'].filter(Boolean).join(', ');
	const parts = [[`${bold(cleanLine(title || plan_file))} ${dim(`(${about})`)}`, ...diffLines(diff)]];
	if (firstError(findings)) {
		const errors = errorsIn(findings);
		return [...parts, ['It cannot be accepted as it is:', ...findingLines(plan_file, errors)]];
	}
	if (!plan.changed)
		return [
			...parts,
			[diff ? 'Only notes, ticks or formatting differ: nothing to accept.' : 'No changes since it was accepted.'],
		];
	const changes = changeLines(plan);
	return [...parts, changes.length > 0 ? ['Accepting would:', ...changes] : ['It has nothing to do yet.']];
}

/** The batch in a file, or on stdin for `-`. It is read as a stream, so that an endless one is refused too. */
async function loadOps(file: string, cwd: string): Promise<PlanOps> {
	const name = file === '-' ? 'The input' : file;
	if (file === '-' && isTerminal('stdin')) note('Reading the operations from stdin. End them with Ctrl+D.');
	const source: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(resolve(cwd, file));
	const chunks: Buffer[] = [];
	let size = 0;
	try {
		for await (const chunk of source) {
			size += chunk.length;
			if (size > opsLimits.bytes) {
				throw new FuelError(
					'invalid_ops',
					`${name} is too large: a batch may have at most ${opsLimits.bytes / 2 ** 20} MB.`,
					{
						hint: 'Split it into several.',
					},
				);
			}
			chunks.push(chunk);
		}
	} catch (error) {
		throw errorCode(error) === 'EISDIR' && error instanceof Error ? Object.assign(error, { path: file }) : error;
	}
	return readOps(Buffer.concat(chunks), name);
}
