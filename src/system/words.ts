export function count(amount: number, noun: string, plural = `${noun}s`): string {
	return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly string[], limit = 8, separator = ', '): string {
	const rest = items.length - limit;
	return rest > 0 ? `${items.slice(0, limit).join(separator)} and ${rest} more` : items.join(separator);
}

export function oneLine(text: string): string {
	return text.replace(/\s+/g, ' ').trim();
}

/** For comparing titles without regard to case, in any script. */
export function foldCase(text: string): string {
	return oneLine(text).normalize('NFKC').toLowerCase().toUpperCase().toLowerCase().replaceAll('i\u0307', 'i');
}

/** The candidate that was probably meant, if one is close. */
export function closest(typed: string, candidates: readonly string[]): string | undefined {
	if (typed.length > 100) return undefined;
	const ranked = candidates
		.map((candidate) => ({
			candidate,
			cost: typed.length > 2 && candidate.startsWith(typed) ? 1.5 : distance(typed, candidate),
		}))
		.filter(({ cost }) => cost <= (typed.length > 4 ? 2 : 1.5))
		.sort((left, right) => left.cost - right.cost);
	return ranked[0]?.candidate;
}

// Edit distance, where swapping two neighbours costs one.
function distance(left: string, right: string): number {
	const rows: number[][] = [];
	const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
	for (let i = 0; i <= left.length; i++) {
		const row = [i];
		rows.push(row);
		for (let j = 1; j <= right.length; j++) {
			const isSwap = left[i - 1] === right[j - 2] && left[i - 2] === right[j - 1];
			const replace = at(i - 1, j - 1) + (left[i - 1] === right[j - 1] ? 0 : 1);
			row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replace, isSwap ? at(i - 2, j - 2) + 1 : replace));
		}
	}
	return at(left.length, right.length);
}

/** Keeps the start and, as failures are reported last, more of the end. */
export function clip(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const head = Math.floor(limit / 4);
	return `${text.slice(0, head)}\n[… cut …]\n${text.slice(head - limit)}`;
}

/** Quoted, so that a shell takes it as one word. */
export function shellWord(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}
