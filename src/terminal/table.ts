import { terminalWidth } from './output.ts';
import type { Paint } from './style.ts';
import { cleanLine, pad, truncate, widthOf } from './text.ts';

export interface Column<Row> {
	/** Outside text is cleaned here. */
	text(row: Row): string;
	paint?(row: Row): Paint | undefined;
}

/** Aligned rows. A column that is empty throughout is left out, and the last is cut to the terminal. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[], indent = ''): string[] {
	const filled = columns
		.map((column) => ({ column, cells: rows.map((row) => cleanLine(column.text(row))) }))
		.filter(({ cells }) => cells.some(Boolean));
	const widths = filled
		.slice(0, -1)
		.map(({ cells }) => cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0));
	const room = Math.max(16, terminalWidth() - widths.reduce((sum, width) => sum + width + 2, indent.length));
	return rows.map((row, index) => {
		const parts = filled.map(({ column, cells }, at) => {
			const [cell = '', width] = [cells[index], widths[at]];
			const text = width === undefined ? truncate(cell, room) : pad(cell, width);
			return column.paint?.(row)?.(text) ?? text;
		});
		return indent + parts.join('  ').trimEnd();
	});
}
