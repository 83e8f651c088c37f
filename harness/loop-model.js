// A scripted model for the four roles of the loop. Shared by tests, the demo and benchmarks.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from './scripted-api.js';

const elements = (text, name = '\\w+') => [
	...text.matchAll(new RegExp(`^<(${name})((?: \\w+=".*")*)>\\n([\\s\\S]*?)\\n</\\1>$`, 'gm')),
];
const attribute = (attributes, name) => new RegExp(` ${name}="(.*?)"`).exec(attributes)?.[1];

/**
 * What a request tells its step (`task`, `criteria`, `journal`, `diff`…), shaped as in `input.json`, with `role`,
 * `iteration`, `criterion` and `isRepair` beside them. Undefined for a request that is not the loop's.
 */
export function readStep({ system, all }) {
	if (!all.includes('<step>\n')) return undefined;
	const parts = {
		criteria: [],
		blockers: [],
		notes: [],
		user_advice: [],
		journal: [],
		warnings: [],
		check_results: [],
	};
	// A context that goes on is sent only what has changed.
	for (const [, name, , body] of [system, all].flatMap((text) => elements(text.replace(/^.+(?=<\w+>$)/m, '')))) {
		if (name === 'user_advice') parts[name].push(...elements(body).map((said) => said[3]));
		else if (name === 'journal')
			parts[name].push(...elements(body).map(([, , about, text]) => ({ author: attribute(about, 'by'), text })));
		else parts[name] = name === 'description' ? body : parsed(body);
	}
	if (parts.checks) {
		const checks = elements(parts.checks).map(([, , about, text]) => ({
			ids: attribute(about, 'for')?.split(',') ?? [],
			command: text.split('\n<output>\n')[0],
			result: attribute(about, 'result'),
			output: elements(text, 'output')[0]?.[3] ?? '',
		}));
		for (const criterion of parts.criteria)
			criterion.checks = checks.filter(({ ids }) => ids.includes(criterion.id)).map(({ command }) => command);
		parts.check_results = checks
			.filter(({ result }) => result)
			.map((run) => ({ ...run, passed: run.result === 'exit 0' }));
	}
	parts.criteria = parts.criteria.map((criterion) => ({ text: parts.task.title, checks: [], ...criterion }));
	const latest = all
		.split(/^<\/step>$/m)
		.slice(-2)
		.join('');
	return { ...parts, ...parts.step, isRepair: latest.includes('your answer could not be used') };
}

function parsed(text) {
	try {
		return JSON.parse(text);
	} catch {
		return text;
	}
}

/** The output of an honest agent, whatever its type. `choice` holds the fields of `loopModel` that change it. */
export function outputFor(step, choice = {}) {
	if (choice.output) return choice.output;
	const { role, task } = step;
	const summary =
		choice.summary ?? `${{ plan: 'Planned', do: 'Did', check: 'Checked', act: 'Delivered' }[role]}: ${task.title}`;
	const question = choice.question ? { choices: [], check: null, ...choice.question } : null;
	const stop_reason = choice.stop ?? (question && 'replan_required');
	const body = stop_reason && role !== 'do' ? null : bodies[role](step, choice);
	return {
		status: stop_reason ? 'stop' : 'ok',
		stop_reason,
		summary,
		...(question && { question }),
		[`${role}_output`]: body,
	};
}

const bodies = {
	plan: ({ task }, choice) => ({
		acceptance_criteria: { effective: choice.criteria ?? [] },
		work_plan: { do_steps: [{ id: 'D1', text: task.title }], check_steps: [{ id: 'C1', text: 'Read the diff' }] },
	}),
	do: ({ work_plan }, { notes = [], interfaces = [], subject = null, skipped = [] }) => ({
		execution: {
			executed_step_ids: (work_plan?.do_steps ?? []).map(({ id }) => id).filter((id) => !skipped.includes(id)),
			skipped_step_ids: skipped,
		},
		commit_subject: subject,
		implementation_notes: notes,
		interfaces_created: interfaces,
	}),
	check: (
		{ criteria, check_results },
		{ verdict, results, missing = [], caveats = [], counterexample = null, withdrawn = [], screenshots = [] },
	) => {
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
			caveats,
			counterexample,
			withdrawn,
			screenshots,
		};
	},
	act: ({ check_output, verdict = check_output.verdict.status }, { decision }) => ({
		decision: decision ?? (verdict === 'PASS' ? 'close' : 'continue'),
	}),
};

/** Where a task leaves its mark when the script does not say: the files that it names, else `<id>.txt`. */
function defaultFiles({ task }) {
	const paths = task.files.length > 0 ? task.files : [`${task.id}.txt`];
	return Object.fromEntries(paths.map((path) => [path, `${task.title}\n`]));
}

/** One shell command that writes files and then runs `run`. */
export function commandFor({ files = {}, run }) {
	const writes = Object.entries(files).map(([path, text]) => {
		const [folder, file] = [dirname(path), path].map((name) => `'./${name.replaceAll("'", "'\\''")}'`);
		return `mkdir -p ${folder} && echo ${Buffer.from(text).toString('base64')} | base64 -d > ${file}`;
	});
	return [...writes, run].filter(Boolean).join(' && ');
}

/**
 * A script for `startScriptedApi`. `plan`, `do`, `check` and `act` are each a choice, or a function from the step to one
 * (or to a promise of one), called once a step. A choice may hold:
 * - any role: `summary`; `stop` (a reason); `question` (`text`, `choices`, `check`); `output` (the whole answer); `reply` (a raw reply to every request); `usage`
 * - plan: `criteria`
 * - do: `files` (path to content), `run` (a shell command), `notes`, `interfaces`, `subject`, `skipped`
 * - check: `verdict`, `results`, `missing`, `caveats`, `counterexample`, `withdrawn`, `screenshots`, and `run` where it has a shell
 * - act: `decision`
 * `delayMs` slows each step, and `otherwise` answers requests that are not the loop's. The script's `steps` lists what it saw.
 */
export function loopModel({ delayMs = 0, otherwise, ...roles } = {}) {
	const choices = new Map();
	const script = async (request) => {
		const step = readStep(request);
		if (!step) return otherwise(request);
		const isFirst = request.last.includes('<step>\n');
		const key = `${step.run_id} ${step.role}`;
		if (isFirst) {
			script.steps.push(step);
			const given = roles[step.role];
			choices.set(key, (typeof given === 'function' ? await given(step) : given) ?? {});
			await sleep(delayMs);
		}
		const choice = choices.get(key);
		if (choice.reply) return choice.reply;
		const files = choice.files ?? (choice.run || choice.stop || choice.question ? {} : defaultFiles(step));
		const work = { do: commandFor({ files, run: choice.run }), check: choice.run }[step.role];
		const [shell, answer] = request.tools.includes('answer') ? ['run', 'answer'] : ['Bash', 'StructuredOutput'];
		if (work && isFirst && !step.isRepair) return { content: call(shell, { command: work }), usage: choice.usage };
		const said = request.body.messages.findLast(({ role }) => role === 'assistant')?.content ?? [];
		const hasAnswered = !isFirst && [said].flat().some(({ name }) => name === answer);
		return hasAnswered ? 'Done.' : { content: call(answer, outputFor(step, choice)), usage: choice.usage };
	};
	script.steps = [];
	return script;
}
