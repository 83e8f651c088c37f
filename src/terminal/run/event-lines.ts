// A line for each thing that happens in a run.
import { shortHash } from '../../system/git.ts';
import type { Limits } from '../../project/config/run.ts';
import { count } from '../../system/words.ts';
import type { RunEvent, TaskEvent } from '../../run/events/events.ts';
import type { Recorded } from '../../run/events/recording.ts';
import { describePlace, describeProof } from '../../tracker/work/proofs.ts';
import { epicEnding } from '../epic.ts';
import { note, print } from '../output.ts';
import { questionLines } from '../questions.ts';
import { describeCost } from '../cost.ts';
import { describeStatus, describeTime, runPaints, describeStep } from '../runs.ts';
import { bold, cyan, dim, green, red, yellow } from '../style.ts';
import { clean, cleanLine, cleanLines, truncate } from '../text.ts';
import { tally } from '../work.ts';

export function showEvent(event: Exclude<RunEvent, { task_id: string }>): void {
	switch (event.type) {
		case 'started':
			return note([
				...event.agents.map(({ name, program, payer }) => cleanLine(`Agent ${name}: ${program}, paid by ${payer}.`)),
				`Budget: ${describeLimits(event.budget.task)} a task; ${describeLimits(event.budget.consume)} in all.`,
				`Work lands on ${cleanLine(event.branch)}${event.jobs > 1 ? `, from up to ${event.jobs} tasks at once` : ''}.`,
			]);
		case 'warning':
			return note(yellow(cleanLine(event.message)));
		case 'idle':
			return note(
				[event.message, event.watching ? 'Waiting for more. Press Ctrl+C to stop.' : event.hint].filter(
					(line) => line !== null,
				),
			);
		case 'epic_finished':
			return print(['', ...epicEnding(event), '']);
		case 'finished': {
			const { landed, review, stopped, stop_reason } = event;
			if (stop_reason) note(red(`Stopped (${stop_reason}): this command used its budget. Run it again to go on.`));
			return print(
				`${tally({ landed, review, stopped }) || 'No task finished'}. This command's runs, without planning: ${describeCost(event)}.`,
			);
		}
	}
}

/** With `isLive`, a step's start is left to the line that shows it running. One that Fuel answers itself has none. */
export function showTaskEvent(id: string, event: TaskEvent & { run_id: string }, isLive: boolean, say = note): void {
	const line = (text: string): void => say(`${dim(id)}   ${text}`);
	switch (event.type) {
		case 'run_started':
			return say(
				`${id} ${bold(cleanLine(event.title))} ${dim(`(${event.resumed ? 'resuming ' : ''}${event.run_id})`)}`,
			);
		case 'step_started':
			return isLive || event.agent === 'fuel'
				? undefined
				: line(
						`${event.role.padEnd(5)} started, iteration ${event.iteration}${event.criterion ? `, ${event.criterion}` : ''}`,
					);
		case 'check_finished':
			return line(
				`${event.passed ? green('✓') : red('✗')} ${cleanLine(event.command)}${event.passed ? '' : ` (${event.result})`}`,
			);
		case 'proof':
			line((event.proof === 'none' ? yellow : green)(`proof ${cleanLine(describeProof(event))}`));
			// The events of older runs have neither.
			for (const place of [...(event.proof_gaps ?? []), ...(event.changed_tests ?? [])])
				line(`      ${yellow(cleanLine(describePlace(place)))}`);
			return undefined;
		case 'step_finished': {
			const { text, paint } = describeStep(event);
			const summary = event.status === 'ok' ? ` ${truncate(cleanLine(event.summary ?? ''), 200)}` : '';
			return line(
				`${event.role.padEnd(5)} ${paint(text)} ${dim(`(${describeTime(event.seconds)}, ${describeCost(event)})`)}${summary}`,
			);
		}
		case 'waiting':
			return line(yellow(`${cleanLine(event.message)} Waiting until ${new Date(event.until).toLocaleString()}.`));
		case 'told':
			return line(cyan(`Told: ${cleanLine(event.text)}`));
		case 'answered':
			return line(cyan('Answered.'));
		case 'question':
			return say([`${id} ${bold('asks:')}`, ...questionLines(event.question).map((text) => `  ${text}`)]);
		case 'finding':
			return line(yellow(cleanLine(event.message)));
		case 'landed':
			return event.criterion === null
				? undefined
				: line(green(`${event.criterion} landed as ${shortHash(event.commit)}.`));
		case 'run_finished': {
			const paint = runPaints[event.status];
			const [message = '', ...more] = clean(event.message).split('\n');
			const outcome = event.status === 'landed' ? paint(message) : `${paint(describeStatus(event))}: ${message}`;
			print(`${id} ${outcome} ${dim(`(${describeTime(event.seconds)}, ${describeCost(event)})`)}`);
			if (more.length > 0) print(more);
			// The events of older runs have none.
			for (const caveat of event.caveats ?? [])
				print(`${' '.repeat(id.length)} ${yellow(`Caveat: ${cleanLine(caveat)}`)}`);
			if (event.question) say(questionLines(event.question).map((text) => `${' '.repeat(id.length)} ${text}`));
			return say(event.hint === null ? [] : `${' '.repeat(id.length)} ${cleanLine(event.hint)}`);
		}
		default:
			return undefined;
	}
}

/** What only a watcher sees: the agent's words, edits, commands and their results. Undefined for any other event. */
export function detailLines(event: Recorded): string[] | undefined {
	switch (event.type) {
		case 'said':
			return cleanLines(event.text);
		case 'activity':
			return excerpt(event.multiline ?? event.text).map((text, index) => cyan(`${index === 0 ? '›' : ' '} ${text}`));
		case 'edit':
			return [
				...excerpt(event.old).map((text) => red(`  - ${text}`)),
				...excerpt(event.new).map((text) => green(`  + ${text}`)),
			];
		case 'result':
			return excerpt(event.text).map((text) => (event.is_error ? red : dim)(`  │ ${text}`));
		default:
			return undefined;
	}
}

function excerpt(text: string): string[] {
	const lines = cleanLines(text).map((line) => truncate(line, 200));
	return lines.length > 13 ? [...lines.slice(0, 4), '…', ...lines.slice(-8)] : lines;
}

function describeLimits({ iterations, minutes, usd }: Limits): string {
	return `${count(iterations, 'iteration')}, ${count(minutes, 'minute')} and $${usd}`;
}
