import type { Project } from '../../project/project.ts';
import type { SessionEvent } from '../../session/events.ts';
import { bold, dim } from '../style.ts';
import { clean, cleanLine } from '../text.ts';
import { echoLines, eventLines, headerLine, sourceLines } from './event-lines.ts';
import { markdownLines, wrapTextWithAnsi } from './pi-tui.ts';
import { StreamedReply } from './reply.ts';
import type { Screen } from './screen.ts';

/** Lines of these kinds stand together, with no blank line between them. */
const asides: readonly string[] = ['activity', 'revision', 'retry'];
const staysHeld: readonly string[] = ['answer', 'waiting', 'working', 'notice', 'message', 'activity', 'earlier'];
/** These can come in the middle of a reply, which then goes on below them. So can a mistyped command. */
const interjections: readonly string[] = ['ready', 'notice', 'plan', 'diff', 'revision'];
const prose: readonly string[] = ['notice', 'error', 'critique', 'message', 'activity'];

/** The conversation so far, as it goes to the scrollback. */
export class ChatLog {
	private readonly project: Project;
	private readonly screen: Screen;
	private readonly reply = new StreamedReply();
	private lastKind = 'ready';
	/** The header, and what came after it, while the header still waits to hear who pays. */
	private held: string[] | undefined;

	constructor(project: Project, screen: Screen, model: string) {
		this.held = [headerLine(model, dim('starting Claude Code'))];
		this.project = project;
		this.screen = screen;
	}

	show(event: SessionEvent): void {
		if (this.held && !staysHeld.includes(event.type)) {
			this.screen.print([
				...(event.type === 'ready' ? this.wrap(eventLines(this.project, event)) : []),
				...this.held.slice(1),
			]);
			this.held = undefined;
			if (event.type === 'ready') return undefined;
		}
		if (event.type === 'text') return this.addMarkdown(this.reply.add(event.text));
		if (event.type === 'answer' || event.type === 'working') return undefined;
		const isInterjection = event.type === 'error' ? event.code === 'usage' : interjections.includes(event.type);
		if (!isInterjection) this.addMarkdown(this.reply.end(event.type === 'reply' ? event.text : undefined));
		if (event.type === 'reply') return undefined;
		if (event.type === 'earlier') {
			this.add('earlier', this.wrap(echoLines(event.message)));
			return this.addMarkdown(event.reply);
		}
		if (event.type === 'plan')
			return this.add('plan', [dim(cleanLine(event.plan_file)), '', ...planLines(event.markdown, this.screen.width)]);
		if (event.type === 'question')
			return this.add('question', this.wrap(clean(event.question.text).split('\n')).map(bold));
		const lines = eventLines(this.project, event);
		return this.add(event.type, prose.includes(event.type) ? this.wrap(lines) : lines);
	}

	add(kind: string, lines: string[]): void {
		if (lines.length === 0) return;
		const follows = (before: string): boolean =>
			(asides.includes(kind) && asides.includes(before)) ||
			before === 'ready' ||
			(before === 'question' && (kind === 'answer' || kind === 'message'));
		const spaced = follows(this.lastKind) ? lines : ['', ...lines];
		if (this.held) this.held = this.held.concat(spaced);
		else this.screen.print(spaced);
		this.lastKind = kind;
	}

	/** What may still change. */
	openLines(width: number): string[] {
		const lines = this.reply.openLines(width);
		return this.held ?? (lines.length > 0 ? ['', ...lines] : []);
	}

	private addMarkdown(markdown: string): void {
		if (markdown.trim() !== '') this.add('reply', markdownLines(markdown.trimEnd(), this.screen.width));
	}

	private wrap(lines: string[]): string[] {
		return lines.flatMap((line) => {
			const indent = /^ */.exec(line)?.[0].slice(0, 4) ?? '';
			return wrapTextWithAnsi(line.slice(indent.length), this.screen.width - indent.length).map(
				(part) => indent + part,
			);
		});
	}
}

// Agents read the source, so it is shown as it is if rendering would drop a word, such as a link's title.
function planLines(markdown: string, width: number): string[] {
	const source = sourceLines(markdown);
	const rendered = markdownLines(source.join('\n'), width);
	const wordsOf = (lines: string[]): string[] => clean(lines.join('\n')).match(/\p{L}{2,}/gu) ?? [];
	const shown = new Set(wordsOf(rendered));
	return wordsOf(source).every((word) => shown.has(word)) ? rendered : source;
}
