import { answerText } from '../../session/dialogue.ts';
import type { Question, SessionEvent } from '../../session/events.ts';
import type { PlanSession } from '../../session/plan-session.ts';
import { bold, cyan, dim } from '../style.ts';
import { cleanLine } from '../text.ts';
import { type Completer, createCompleter } from './completion.ts';
import { echoLines } from './event-lines.ts';
import type { FrontEnd, FrontEndOptions } from './front-end.ts';
import { ChatLog } from './log.ts';
import { createEditor, type Editor, editorLines, isKeyRelease, matchesKey } from './pi-tui.ts';
import { Picker } from './picker.ts';
import { Screen } from './screen.ts';
import { isMessage, submitLine } from './typed-lines.ts';

const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const spinnerMs = 100;

/** The conversation in a terminal. */
export class Chat implements FrontEnd {
	private readonly session: PlanSession;
	private readonly screen = new Screen(
		(width, height) => this.view(width, height),
		(key) => this.handleKey(key),
	);
	private readonly log: ChatLog;
	private readonly editor: Editor;
	private readonly complete: Completer;
	private readonly ticker = setInterval(() => this.workingSince && this.screen.update(), spinnerMs);
	/** Shown above the editor until it is answered. */
	private opening: string | undefined;
	private workingSince: number | undefined;
	/** Set once the question is on the screen. */
	private picker: Picker | undefined;
	/** Whether the text in the editor was begun before the question appeared, and so cannot be its answer. */
	private isTypedAhead = false;
	/** Whether the editor's text was begun with the `!` key. A paste never starts a command. */
	private isBangTyped = false;
	/** The commands that were run, which run again when they are recalled. */
	private readonly shellLines = new Set<string>();
	private readonly signal: FrontEndOptions['signal'];

	constructor({ session, project, opening, signal }: FrontEndOptions, cwd: string) {
		this.session = session;
		this.opening = opening;
		this.signal = signal;
		this.log = new ChatLog(project, this.screen, session.state().model);
		this.complete = createCompleter(session.commands, cwd);
		this.editor = createEditor(this.screen.terminal, this.complete, () => this.screen.update());
		this.editor.onSubmit = (text) => this.submit(text);
		session.subscribe((event) => this.show(event));
		const hangUp = (): void => signal('SIGHUP');
		process.stdin.on('end', hangUp).on('error', hangUp);
		for (const stream of [process.stdout, process.stderr]) stream.on('error', hangUp);
		this.screen.start();
	}

	async lend(use: () => Promise<void>): Promise<void> {
		this.screen.stop();
		await use().finally(() => this.screen.start());
	}

	async close(): Promise<void> {
		clearInterval(this.ticker);
		// Else a key's release, or the terminal's answer to a query, would reach the shell.
		await this.screen.terminal.drainInput(300, 20);
		this.screen.stop();
	}

	private show(event: SessionEvent): void {
		if (event.type === 'question') return this.ask(event.question);
		if (event.type === 'message' && this.opening) this.log.add('question', [bold(this.opening)]);
		if (['message', 'preview', 'end'].includes(event.type)) this.opening = undefined;
		if (event.type === 'working') this.workingSince ??= Date.now();
		if (event.type === 'waiting' || event.type === 'end') this.workingSince = undefined;
		if (['working', 'waiting', 'end'].includes(event.type)) this.picker = undefined;
		this.log.show(event);
		return this.screen.update();
	}

	private ask(question: Question): void {
		[this.picker, this.workingSince, this.opening] = [undefined, undefined, undefined];
		// Two turns of the event loop read every key that was pressed before now.
		setImmediate(() =>
			setImmediate(() => {
				const { status } = this.session.state();
				if (status.type !== 'question' || status.question !== question || this.picker) return;
				this.picker = new Picker(question);
				this.isTypedAhead = this.editor.getText() !== '';
				this.log.show({ type: 'question', question });
				this.screen.paint();
			}),
		);
	}

	private handleKey(key: string): void {
		if (isKeyRelease(key)) return;
		const { editor, session } = this;
		const before = editor.getText();
		const isEmpty = before === '';
		if (isEmpty) this.isTypedAhead = false;
		const { line, col } = editor.getCursor();
		// Enter takes a suggestion, unless what is typed has outrun the list.
		if (editor.isShowingAutocomplete() && matchesKey(key, 'enter') && !this.complete(editor.getLines(), line, col))
			editor.handleInput('\x1b');

		if (matchesKey(key, 'ctrl+c')) this.signal('SIGINT');
		else if (matchesKey(key, 'ctrl+z')) this.screen.suspend(0);
		else if (matchesKey(key, 'escape') && !editor.isShowingAutocomplete()) session.stop();
		else if (isEmpty && matchesKey(key, 'ctrl+d')) submitLine(session, '/quit', undefined);
		else if (!(isEmpty && this.picker?.handleKey(key))) editor.handleInput(key);
		const isRecalled = (matchesKey(key, 'up') || matchesKey(key, 'down')) && editor.getText() !== before;
		if (isRecalled) this.isBangTyped = this.shellLines.has(editor.getText());
		else if (!before.startsWith('!'))
			this.isBangTyped = editor.getText() === `!${before}` && !key.includes('\x1b[200~');
		this.screen.update();
	}

	private submit(text: string): void {
		const { session } = this;
		const picker = this.isTypedAhead ? undefined : this.picker;
		if (picker && text === '') {
			this.log.add('answer', echoLines(answerText(picker.question, picker.choice)));
			session.answer(picker.question.id, picker.choice);
			return;
		}
		const command = this.isBangTyped && text.startsWith('!') ? text.slice(1).trim() : '';
		if (command || picker || !isMessage(session, text)) this.log.add('answer', echoLines(text));
		if (!/^(y|yes|n|no|\d*)$/i.test(text.normalize('NFKC'))) this.editor.addToHistory(text);
		if (command) this.shellLines.add(text);
		if (command) session.runShell(command);
		else submitLine(session, text, picker?.question);
	}

	private view(width: number, height: number): string[] {
		const { opening, picker, workingSince } = this;
		const { status, queued } = this.session.state();
		const isWorking = status.type === 'working' && workingSince !== undefined;
		const input = [...editorLines(this.editor, width), dim(this.hint())];
		const above = [
			this.log.openLines(width),
			opening && !isWorking ? bold(opening) : [],
			picker?.lines(width, Math.max(1, height - input.length - 2)) ?? [],
		];
		if (!isWorking) return [...above.flat(), ...input];
		const elapsed = Date.now() - workingSince;
		const frame = spinner.charAt(Math.floor(elapsed / spinnerMs) % spinner.length);
		return [
			...above.flat(),
			'',
			`${cyan(frame)} ${status.label} ${dim(`${Math.floor(elapsed / 1000)}s`)}`,
			...queued.map((text) => dim(`Queued: ${cleanLine(text.slice(0, width))}`)),
			...input,
		];
	}

	private hint(): string {
		if (this.isBangTyped && this.editor.getText().startsWith('!'))
			return 'Enter runs this in your shell, and the planner gets its output';
		if (this.workingSince) return 'Esc stops · what you send now is queued';
		const { context } = this.session.state();
		const fullness = context ? ` · context ${Math.ceil((100 * context.tokens) / context.limit)}% full` : '';
		if (!this.picker) return `Enter sends · Ctrl+J new line · @ attaches a file · /help${fullness}`;
		return this.isTypedAhead && this.editor.getText() !== ''
			? 'Typed before the question, so it is a message, not an answer · Ctrl+U clears it'
			: this.picker.hint;
	}
}
