import { isBranchName } from '../plan/branch.ts';
import { unifiedDiff } from '../plan/diff.ts';
import { stampPlan } from '../plan/write/edit.ts';
import { modes } from '../plan/model.ts';
import { parsePlan } from '../plan/parse.ts';
import { usageError } from '../system/errors.ts';
import { prompt } from '../project/prompts.ts';
import { closest, count } from '../system/words.ts';
import { chooseMode, runApproval } from './approval/approval.ts';
import { tryCommands } from './approval/try-commands.ts';
import type { HostOptions } from './options.ts';
import type { Exchange } from './planner/exchange.ts';
import type { Conversation, Next } from './conversation.ts';
import { findingText } from './planner/critique.ts';
import { isYes } from './dialogue.ts';
import type { Planner } from './planner/planner.ts';

export interface SlashCommand {
	name: string;
	argument?: string;
	/** Else a line with more than one word after the name is a message. */
	takesWords?: boolean;
	help: string;
	/** Runs at once, also during a reply, and leaves an open question open. */
	isInstant: boolean;
	run: (argument: string) => Next | void | Promise<Next | void>;
}

interface Actions extends Pick<HostOptions, 'edit'> {
	exchange: Exchange;
	quit(): Promise<void>;
}

export function slashCommands(conversation: Conversation, actions: Actions): SlashCommand[] {
	const { dialogue, document, purpose } = conversation;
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
			help: 'Preview the plan and approve it',
			isInstant: false,
			run: withPlan(() => runApproval(conversation)),
		},
		{
			name: 'try',
			help: "Run the plan's commands on the current commit, after asking",
			isInstant: false,
			run: withPlan(() => tryCommands(conversation, actions.exchange)),
		},
		{
			name: 'mode',
			argument: 'MODE',
			help: 'Make it self-guided or pre-planned',
			isInstant: false,
			run: (name) => setMode(conversation, name),
		},
		{
			name: 'branch',
			argument: 'NAME',
			help: 'Land the work on its own branch, or undo that with /branch none',
			isInstant: false,
			run: withPlan((name) => setBranch(conversation, name)),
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
			name: 'compact',
			argument: '[TEXT]',
			takesWords: true,
			help: 'Replace the conversation with a summary; TEXT says what to keep',
			isInstant: false,
			run: (focus) => actions.exchange.compact(focus),
		},
		{
			name: 'cost',
			help: 'Show the tokens and cost of this conversation',
			isInstant: true,
			run: () => dialogue.notice(describeUsage(actions.exchange.planner)),
		},
		{ name: 'quit', help: 'Leave', isInstant: false, run: () => actions.quit() },
	];
}

export function unknownCommand(name: string, commands: readonly SlashCommand[]): SlashCommand {
	const guess = closest(
		name,
		commands.map((command) => command.name),
	);
	const run = (): never => {
		throw usageError(`There is no command /${name}.`, guess ? `Did you mean /${guess}?` : 'See /help.');
	};
	return { name, help: '', isInstant: true, run };
}

function save({ document, dialogue }: Conversation): void {
	document.store();
	document.keep();
	dialogue.notice(`Saved ${document.name}. \`fuel plan ${document.id ?? document.name}\` resumes it.`);
}

function setMode(conversation: Conversation, name: string): void {
	const mode = modes.find((candidate) => candidate.replace('-', '') === name.toLowerCase().replace('-', ''));
	if (!mode) throw usageError(`/mode takes ${modes.join(' or ')}.`);
	chooseMode(conversation, mode);
	conversation.dialogue.notice(`The plan is ${mode}.`);
}

function setBranch({ document, dialogue }: Conversation, name: string): void {
	if (!isBranchName(name)) throw usageError('/branch takes a valid git branch name, such as feat/rate-limit, or none.');
	const branch = name === 'none' ? null : name;
	const { text } = document;
	document.write(stampPlan(text, parsePlan(text), { branch }), 'fuel', branch ? `lands on ${branch}` : 'no branch');
	dialogue.notice(branch ? `Once the plan is approved, its work lands on ${branch}.` : 'The plan names no branch.');
}

function showDiff({ document, stored: { revisions }, dialogue }: Conversation, argument: string): void {
	const index =
		argument === '' ? revisions.length - 1 : revisions.findIndex(({ number }) => String(number) === argument);
	const revision = revisions[index];
	if (!revision)
		throw usageError(
			`There is no revision ${argument}.`,
			`The revisions are ${revisions[0]?.number} to ${revisions.at(-1)?.number}.`,
		);
	dialogue.notice(`Revision ${revision.number}: ${revision.summary}`);
	dialogue.emit({ type: 'diff', patch: unifiedDiff(document.name, revisions[index - 1]?.text ?? '', revision.text) });
}

function undo({ document, dialogue, notes }: Conversation): void {
	document.refresh();
	if (document.undo()) notes.push(prompt('planner-notes#undone'));
	else dialogue.notice('There is no earlier revision.');
}

async function edit({ document, dialogue }: Conversation, actions: Actions): Promise<void> {
	if (!actions.edit)
		throw usageError(
			'/edit needs a terminal.',
			`Edit ${document.name} in any editor, and Fuel will pick up the change.`,
		);
	const before = document.text;
	await actions.edit(document.file?.path ?? '').finally(() => document.refresh());
	if (document.text === before) return dialogue.notice('The plan is unchanged.');
	return dialogue.emit({ type: 'findings', plan_file: document.name, findings: document.check() });
}

async function critique({ dialogue, stored }: Conversation, actions: Actions): Promise<Next> {
	const findings = await actions.exchange.critique();
	if (!findings) return undefined;
	dialogue.emit({ type: 'critique', findings });
	if (findings.length === 0) return undefined;
	const options = findings.map(({ item, kind, problem }) => ({
		label: `${item ?? 'Plan'}: ${kind.replaceAll('_', ' ')}`,
		description: problem,
	}));
	const text = 'Which findings should go to the planner? (numbers, all or none)';
	const answer = await dialogue.ask({ kind: 'critique', text, options, multiple: true });
	if (answer === undefined) return undefined;
	const chosen = answer.text ? undefined : (answer.choices ?? (isYes(answer) ? [...findings.keys()] : []));
	if (chosen?.length === 0) {
		dialogue.notice('None was sent.');
		return undefined;
	}
	if (answer.text) stored.remember('user', answer.text);
	// An answer in words, such as "the first two, but keep T3", needs them all to make sense.
	const sent = findings.filter((_, index) => chosen?.includes(index) ?? true);
	const values = { findings: sent.map(findingText).join('\n'), words: answer.text ?? '' };
	return { from: 'fuel', text: prompt(`planner-notes#${chosen ? 'critique' : 'critique-with-words'}`, values) };
}

function describeUsage({ usage: { costUsd, inputTokens, outputTokens }, context }: Planner): string {
	const fullness = context
		? ` The context is ${Math.ceil((100 * context.tokens) / context.limit)}% full: ${context.tokens} of ${context.limit} tokens.`
		: '';
	return `$${costUsd.toFixed(costUsd < 0.1 ? 4 : 2)} at API prices: ${count(inputTokens, 'token')} in, ${outputTokens} out.${fullness}`;
}
