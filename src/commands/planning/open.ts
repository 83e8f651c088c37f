// The part of `fuel plan` that is loaded after its question is on the screen.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { FuelError } from '../../system/errors.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { reachOf } from '../../agents/paths.ts';
import { readRules } from '../../agents/rules/rules.ts';
import { draftNotices, findResumable } from '../../session/draft/resume.ts';
import { readIssue } from '../../ship/issue.ts';
import { openingQuestion } from '../../terminal/chat/opening.ts';
import { isTerminal } from '../../terminal/output.ts';
import type { Invocation } from '../cli/command.ts';
import { ConversationCommand } from './conversation.ts';

const maxDocumentCharacters = 200_000;

interface Planning extends Invocation {
	args: { plan?: string };
	options: {
		message?: string;
		from?: string;
		issue?: string;
		model?: string;
		web: boolean;
		selfguided: boolean;
		preplanned: boolean;
	};
}

export async function openPlanning({ args, options, tracker, project, cwd, json }: Planning): Promise<number> {
	const issue = options.issue === undefined ? undefined : await readIssue(project, options.issue, process.env);
	const preamble = options.from === undefined ? issue?.preamble : documentPreamble(project, resolve(cwd, options.from));
	const text =
		options.message ??
		(options.from === undefined ? issue?.text : prompt('planner-notes#from', { name: options.from }));
	const { file, notices, asksToPause } =
		args.plan === undefined
			? { file: undefined, notices: draftNotices(project), asksToPause: false }
			: findResumable(tracker, args.plan, cwd, !json && isTerminal('stdin'));
	return new ConversationCommand({
		tracker,
		cwd,
		json,
		file,
		notices,
		asksToPause,
		issue: issue?.url,
		model: options.model,
		web: options.web,
		mode: options.selfguided ? 'self-guided' : options.preplanned ? 'pre-planned' : undefined,
		opening: file ? 'What would you like to change? /approve moves on, and /plan shows the plan.' : openingQuestion,
		firstMessage: text === undefined ? undefined : { text, preamble },
	}).hold();
}

function documentPreamble(project: Project, path: string): string {
	const name = projectPath(project, path) || '.';
	const refuse = (reason: string): FuelError =>
		new FuelError('bad_document', `${name} ${reason}.`, { hint: 'Give --from a text file that describes the work.' });
	const { place } = reachOf(readRules({ cwd: project.root, env: process.env }), path);
	if (place === 'secret') throw refuse('may hold secrets');
	if (place === 'denied') throw refuse("is denied by a rule in Claude Code's settings");
	if (statSync(path).isDirectory()) throw refuse('is a folder');
	const text = decodeText(readFileSync(path));
	if (text.trim() === '' || text.includes('\0')) throw refuse(text.trim() === '' ? 'is empty' : 'is not text');
	return text.length > maxDocumentCharacters
		? prompt('planner-notes#long-document', { name })
		: prompt('planner-notes#document', { name, text });
}
