// The description of an epic's pull request, from its plan and its proofs.
import { proseOf } from '../plan/prose.ts';
import { plainLine } from '../plan/write/render.ts';
import { codeSpan } from '../plan/syntax/inline.ts';
import { describeProof, type ProofSummary } from '../tracker/work/proofs.ts';
import type { Task } from '../tracker/work/tasks.ts';
import type { EpicReport } from '../run/epic-report.ts';

// What a person writes outside these stays when the description is updated.
const [opening, closing] = ['<!-- fuel -->', '<!-- /fuel -->'];
// GitHub takes 65,536 characters in all.
const sectionCharacters = 15_000;

export function describeEpic(plan: string, tasks: readonly Task[], { criteria, missing }: EpicReport): string {
	const item = (isDone: boolean, text: string, below: string[]): string =>
		[`- [${isDone ? 'x' : ' '}] ${inline(text)}`, ...below.filter(Boolean).map((line) => `  - ${line}`)].join('\n');
	const proof = (proven: ProofSummary): string => inline(describeProof(proven));
	const commands = (verify: string[]): string => verify.map((command) => codeSpan(plainLine(command))).join(', ');
	const criterionItems = criteria.map((criterion) =>
		item(criterion.met, criterion.text, [commands(criterion.verify), proof(criterion)]),
	);
	const taskItems = tasks
		.filter(({ status }) => status !== 'cancelled')
		.map((task) => {
			const { status, title, commit, verified } = task;
			const hash = /^[0-9a-f]{7}/.exec(commit ?? '')?.[0];
			const doubt = status === 'done' && !verified ? 'Not verified by Fuel here.' : '';
			return item(status === 'done', hash ? `${title} (${hash})` : title, [proof(task), doubt]);
		});
	const section = (heading: string, items: string[]): string =>
		items.length > 0 ? `## ${heading}\n\n${fitting(items, '\n')}` : '';
	return [
		fitting(proseOf(plan), '\n\n'),
		section('Done when', criterionItems),
		section('Tasks', taskItems),
		section(
			'Asked for, and reported missing',
			missing.map((text) => `- ${inline(text)}`),
		),
	]
		.filter(Boolean)
		.join('\n\n');
}

/** The description of a pull request that has `present`, with Fuel's part of it replaced or added. */
export function withDescription(present: string, description: string): string {
	const own = `${opening}\n\n${description}\n\n${closing}`;
	const [start, end] = [present.indexOf(opening), present.lastIndexOf(closing)];
	if (start >= 0 && end > start) return present.slice(0, start) + own + present.slice(end + closing.length);
	return present.trim() === '' ? own : `${present}\n\n${own}`;
}

function fitting(parts: string[], separator: string): string {
	let size = 0;
	const kept = parts.filter(({ length }) => (size += length + separator.length) <= sectionCharacters);
	return kept.join(separator) + (kept.length < parts.length ? '\n\n_The rest is left out for its length._' : '');
}

// Outside code, a `<` would open HTML that hides the rest, and an `@` would notify someone.
function inline(text: string): string {
	return plainLine(text).replace(/(`+).*?\1|<|(?<!\w)@[\w/-]+/g, (found) =>
		found.startsWith('`') ? found : found === '<' ? '&lt;' : codeSpan(found),
	);
}
