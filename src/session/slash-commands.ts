import { unifiedDiff } from '../plan/diff.ts';
import { modes } from '../plan/model.ts';
import { FuelError } from '../system/errors.ts';
import { prompt } from '../project/prompts.ts';
import { closest, count } from '../system/words.ts';
import { checkDocument, chooseMode, runApproval } from './approval/approval.ts';
import type { Purpose } from './planner/briefing.ts';
import { type Conversation, type Outcome, wait } from './conversation.ts';
import { type CritiqueFinding, findingText } from './planner/critique.ts';
import { chosenIn, feedbackIn, type NewQuestion } from './dialogue.ts';
import type { Planner } from './planner/planner.ts';

export interface SlashCommand {
	name: string;
	argument?: string;
	help: string;
	/** Runs at once, also during a reply, and leaves an open question open. */
	isInstant: boolean;
	run: (argument: string) => Outcome | void | Promise<Outcome | void>;
}

interface Actions {
	planner: Planner;
	/** Opens a file in the user's editor, and resolves when that closes. */
	edit(path: string): Promise<void>;
	critique(): Promise<CritiqueFinding[] | undefined>;
	quit(): Promise<void>;
}

export function slashCommands(conversation: Conversation, purpose: Purpose, actions: Actions): SlashCommand[] {
	const { dialogue, document } = conversation;
	const withPlan =
		(run: SlashCommand['run']): SlashCommand['run'] =>
		(argument) => {
			document.refresh();
			if (document.hasPlan) return run(argument);
			return dialogue.notice('There is no plan yet. Describe what you would like to build.');
		};
	const planning: SlashCommand[] = [
		{
			name: 'approve',
			help: 'Preview the plan, and decide whether it becomes work',
			isInstant: false,
			run: withPlan(() => runApproval(conversation)),
		},
		{
			name: 'mode',
			argument: 'MODE',
			help: 'Make it self-guided or pre-planned',
			isInstant: false,
			run: (name) => setMode(conversation, name),
		},
		{
			name: 'save',
			help: 'Keep the draft as it is now, even after Ctrl+C',
			isInstant: true,
			run: withPlan(() => save(conversation)),
		},
	];
	return [
		{
			name: 'plan',
			help: 'Show the plan',
			isInstant: true,
			run: withPlan(() => dialogue.emit({ type: 'plan', plan_file: document.name, markdown: document.text })),
		},
		{
			name: 'diff',
			argument: '[N]',
			help: 'Show what the latest revision, or revision N, changed',
			isInstant: true,
			run: withPlan((number) => showDiff(conversation, number)),
		},
		{ name: 'undo', help: 'Go back one revision', isInstant: false, run: () => undo(conversation) },
		{
			name: 'edit',
			help: 'Open the plan in your editor',
			isInstant: false,
			run: withPlan(() => edit(conversation, actions)),
		},
		{
			name: 'critique',
			help: 'Ask a fresh Claude for a second opinion',
			isInstant: false,
			run: withPlan(() => critique(conversation, actions)),
		},
		...(purpose === 'plan' ? planning : []),
		{
			name: 'cost',
			help: 'Show what this conversation has used',
			isInstant: true,
			run: () => dialogue.notice(describeUsage(actions.planner)),
		},
		{ name: 'quit', help: 'Leave', isInstant: false, run: () => actions.quit() },
	];
}

export function helpText(commands: readonly SlashCommand[]): string {
	return [
		...commands.map(({ name, argument = '', help }) => `${`/${name} ${argument}`.padEnd(12)}${help}`),
		'',
		'@path attaches a file, and the path of an image attaches the image.',
		'Shift+Enter, Ctrl+J or \\ Enter starts a new line. Up recalls a message. Esc stops a reply.',
		'Ctrl+C leaves: before there is an epic, it discards what the planner wrote.',
	].join('\n');
}

/** Undefined for a message, which may well start with a slash: "/health returns 500". */
export function parseSlashCommand(
	line: string,
	commands: readonly SlashCommand[],
): { command: SlashCommand; argument: string } | undefined {
	const [, typed, argument = ''] = /^\/([a-z-]+)(?: +(\S+))?$/i.exec(line.trim()) ?? [];
	if (typed === undefined) return undefined;
	const name = typed.toLowerCase().replace(/^exit$/, 'quit');
	const command = commands.find((candidate) => candidate.name === name);
	if (command && (command.argument || !argument)) return { command, argument };
	if (argument) return undefined;
	const guess = closest(
		name,
		commands.map((candidate) => candidate.name),
	);
	const refuse = (): never => {
		throw new FuelError('usage', `There is no command /${typed}.`, {
			hint: guess ? `Did you mean /${guess}?` : 'See /help.',
		});
	};
	return { command: { name, help: '', isInstant: true, run: refuse }, argument };
}

function save({ document, dialogue }: Conversation): void {
	document.store();
	document.keep();
	dialogue.notice(`Saved ${document.name}. \`fuel plan ${document.id ?? document.name}\` resumes it.`);
}

function setMode(conversation: Conversation, name: string): void {
	const mode = modes.find((candidate) => candidate.replace('-', '') === name.toLowerCase().replace('-', ''));
	if (!mode) throw new FuelError('usage', `/mode takes ${modes.join(' or ')}.`);
	chooseMode(conversation, mode);
	conversation.dialogue.notice(`The plan is ${mode}.`);
}

function showDiff({ document, dialogue }: Conversation, argument: string): void {
	const { revisions } = document.history;
	const index =
		argument === '' ? revisions.length - 1 : revisions.findIndex(({ number }) => String(number) === argument);
	const revision = revisions[index];
	if (!revision)
		throw new FuelError('usage', `There is no revision ${argument}.`, {
			hint: `They run from ${revisions[0]?.number} to ${revisions.at(-1)?.number}.`,
		});
	dialogue.notice(`Revision ${revision.number}: ${revision.summary}`);
	dialogue.emit({ type: 'diff', patch: unifiedDiff(document.name, revisions[index - 1]?.text ?? '', revision.text) });
}

function undo({ document, dialogue, notes }: Conversation): void {
	document.refresh();
	if (document.undo()) notes.push(prompt('planner-notes#undone'));
	else dialogue.notice('There is no earlier revision.');
}

async function edit(conversation: Conversation, actions: Actions): Promise<void> {
	const { document, dialogue } = conversation;
	const before = document.text;
	try {
		await actions.edit(document.file?.path ?? '');
	} finally {
		document.refresh();
	}
	if (document.text === before) return dialogue.notice('The plan is unchanged.');
	return dialogue.emit({ type: 'findings', plan_file: document.name, findings: checkDocument(conversation) });
}

async function critique({ dialogue }: Conversation, actions: Actions): Promise<Outcome> {
	const findings = await actions.critique();
	if (!findings) return wait;
	dialogue.emit({ type: 'critique', findings });
	if (findings.length === 0) return wait;
	const options = findings.map(({ item, kind, problem }) => ({
		label: `${item ?? 'Plan'}: ${kind.replaceAll('_', ' ')}`,
		description: problem,
	}));
	const question: NewQuestion = {
		kind: 'critique',
		text: 'Which findings should go to the planner? (numbers, all or none)',
		options,
		multiple: true,
	};
	const answer = await dialogue.ask(question);
	if (answer === undefined) return wait;
	const chosen = /^(all|y|yes)$/i.test(answer)
		? [...findings.keys()]
		: chosenIn(answer.replace(/^(none|no|n)$/i, ''), question);
	if (chosen?.length === 0) {
		dialogue.notice('None was sent.');
		return wait;
	}
	// An answer in words, such as "the first two, but keep T3", needs them all to make sense.
	const sent = findings.filter((_, index) => chosen?.includes(index) ?? true);
	const text = prompt(`planner-notes#${chosen ? 'critique' : 'critique-with-words'}`, {
		findings: sent.map(findingText).join('\n'),
		words: feedbackIn(answer) ?? '',
	});
	return { next: 'tell', from: 'fuel', text };
}

function describeUsage({ usage: { costUsd, inputTokens, outputTokens } }: Planner): string {
	return `$${costUsd.toFixed(costUsd < 0.1 ? 4 : 2)} at API prices: ${count(inputTokens, 'token')} in, ${outputTokens} out.`;
}
