import { boardLines } from '../terminal/board.ts';
import { isTerminal, print, printJson, terminalWidth } from '../terminal/output.ts';
import { type Board, readBoard } from '../tracker/views/board.ts';
import type { board } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export async function run({ options, project, cwd, json }: Invocation<typeof board>): Promise<number> {
	const read = (): Board => withWork(project, readBoard);
	if (json) printJson(read());
	else if (options.once || !isTerminal() || !isTerminal('stdin') || process.env.TERM === 'dumb')
		print(boardLines(read(), terminalWidth()));
	else
		return (await import('./support/board-prompt.ts')).runLiveBoard(
			(columns, rows) => boardLines(read(), columns, rows),
			cwd,
		);
	return 0;
}
