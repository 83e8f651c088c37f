// A scripted model for the four roles of the loop. Shared by tests, the demo and benchmarks.
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from './scripted-api.js';

/**
 * The parts of a step's prompt (`task`, `criteria`, `journal`, `diff`…), with `role`, `iteration`, `criterion` and
 * `isRepair` beside them. Undefined for a prompt that is not the loop's.
 */
export function readStep(text) {
	const start = text.search(/<step>\n/);
	if (start < 0) return undefined;
	const parts = {
		criteria: [],
		blockers: [],
		notes: [],
		user_advice: [],
		journal: [],
		warnings: [],
		check_results: [],
	};
	for (const [, name, body] of text.slice(start).matchAll(/^<(\w+)>\n([\s\S]*?)\n<\/\1>$/gm)) {
		try {
			parts[name] = JSON.parse(body);
		} catch {
			parts[name] = body;
		}
	}
	return { ...parts, ...parts.step, isRepair: text.includes('<earlier_answer>') };
}

/** The output of an honest agent, whatever its type. `choice` holds the fields of `loopModel` that change it. */
export function outputFor(step, choice = {}) {
	if (choice.output) return choice.output;
	const { role, task } = step;
	const summary =
		choice.summary ?? `${{ plan: 'Planned', do: 'Did', check: 'Checked', act: 'Delivered' }[role]}: ${task.title}`;
	if (choice.stop) return { status: 'stop', stop_reason: choice.stop, summary, [`${role}_output`]: null };
	return { status: 'ok', stop_reason: null, summary, [`${role}_output`]: bodies[role](step, choice) };
}

const bodies = {
	plan: ({ criteria, task }, choice) => ({
		acceptance_criteria: { effective: choice.criteria ?? criteria },
		work_plan: { do_steps: [{ id: 'D1', text: task.title }], check_steps: [{ id: 'C1', text: 'Read the diff' }] },
	}),
	do: ({ work_plan }, { notes = [], interfaces = [], subject = null, skipped = [] }) => ({
		execution: {
			executed_step_ids: work_plan.do_steps.map(({ id }) => id).filter((id) => !skipped.includes(id)),
			skipped_step_ids: skipped,
		},
		commit_subject: subject,
		implementation_notes: notes,
		interfaces_created: interfaces,
	}),
	check: ({ criteria, check_results }, { verdict, results, missing = [] }) => {
		const failed = check_results.filter(({ passed }) => !passed).map(({ command }) => command);
		const judged = criteria.map(({ id, checks }) => ({
			ac_id: id,
			result: verdict !== 'PASS' && checks.some((command) => failed.includes(command)) ? 'FAIL' : 'PASS',
			notes: 'From the checks.',
		}));
		return {
			acceptance_results: results ?? judged,
			verdict: { status: verdict ?? (failed.length > 0 ? 'FAIL' : 'PASS') },
			missing,
		};
	},
	act: ({ check_output }, { decision }) => ({
		decision: decision ?? (check_output.verdict.status === 'PASS' ? 'close' : 'continue'),
	}),
};

/** Where a task leaves its mark when the script does not say: the files that it names, else `<id>.txt`. */
function defaultFiles({ task }) {
	const paths = task.files.length > 0 ? task.files : [`${task.id}.txt`];
	return Object.fromEntries(paths.map((path) => [path, `${task.title}\n`]));
}

/** One shell command that writes files and then runs `run`. */
export function commandFor({ files = {}, run }) {
	const write = `for (const [p, t] of Object.entries(JSON.parse(Buffer.from(process.argv[1], "base64")))) { fs.mkdirSync(path.dirname(p), { recursive: true }); fs.writeFileSync(p, t) }`;
	const encoded = Buffer.from(JSON.stringify(files)).toString('base64');
	return [Object.keys(files).length > 0 && `node -e '${write}' ${encoded}`, run].filter(Boolean).join(' && ');
}

/**
 * A script for `startScriptedApi`. `plan`, `do`, `check` and `act` are each a choice, or a function from the step to one
 * (or to a promise of one), called once a step. A choice may hold:
 * - any role: `summary`; `stop` (a reason); `output` (the whole answer); `reply` (a raw reply to every request); `usage`
 * - plan: `criteria`
 * - do: `files` (path to content), `run` (a shell command), `notes`, `interfaces`, `subject`, `skipped`
 * - check: `verdict`, `results`, `missing`
 * - act: `decision`
 * `delayMs` slows each step, and `otherwise` answers requests that are not the loop's. The script's `steps` lists what it saw.
 */
export function loopModel({ delayMs = 0, otherwise, ...roles } = {}) {
	const choices = new Map();
	const script = async (request) => {
		const step = readStep(request.all);
		if (!step) return otherwise(request);
		const isFirst = !request.body.messages.some(({ role }) => role === 'assistant');
		const key = `${step.run_id} ${step.role}`;
		if (isFirst) {
			script.steps.push(step);
			const given = roles[step.role];
			choices.set(key, (typeof given === 'function' ? await given(step) : given) ?? {});
			await sleep(delayMs);
		}
		const choice = choices.get(key);
		if (choice.reply) return choice.reply;
		const files = choice.files ?? (choice.run || choice.stop ? {} : defaultFiles(step));
		const command = step.role === 'do' && isFirst && !step.isRepair ? commandFor({ files, run: choice.run }) : '';
		if (command) return { content: call('Bash', { command }), usage: choice.usage };
		const hasAnswered = request.body.messages.some(
			({ content }) => Array.isArray(content) && content.some(({ name }) => name === 'StructuredOutput'),
		);
		return hasAnswered ? 'Done.' : { content: call('StructuredOutput', outputFor(step, choice)), usage: choice.usage };
	};
	script.steps = [];
	return script;
}
