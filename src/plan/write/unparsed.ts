// Short cuts for a plan that is still the text that was accepted. Parsing would take most of a quick command's time.
// Each gives up in any doubt, and the parser decides.
import { normalizeKey } from '../syntax/fields.ts';
import { noteSections } from '../model.ts';

const notesHeading = new RegExp(`^#{1,6} (?:${noteSections.join('|')})[ \\t]*$`, 'gm');
const mayLeaveNotes = /^[ \t]*(?:[#<>]|```|~~~|[=-]+[ \t]*$)|\0/m;
const keyAhead = /(?=[ \t*_[(`]*((?:T|AC-?)\d+[a-z]?(?:\.\d+)*))/.source;
const keyedBox = new RegExp(`\\[[ x]\\]${keyAhead}`, 'gi');
const keyedTick = new RegExp(`\\[x\\]${keyAhead}`, 'gi');

/** Whether the two differ only in the notes at their ends and in ticks. Each tick in `text` must be allowed. */
export function isSameButForProgress(text: string, accepted: string, allowsTick: (key: string) => boolean): boolean {
	const unticked = withoutNotes(text).replace(keyedTick, (box, key: string) => (allowsTick(key) ? '[ ]' : box));
	return unticked === withoutNotes(accepted).replace(keyedTick, '[ ]');
}

/** As `setTicks`, if the text is the accepted one and has exactly one box for each key. */
export function setTicksUnparsed(
	text: string,
	accepted: string,
	byKey: ReadonlyMap<string, boolean>,
): string | undefined {
	if (!isSameButForProgress(text, accepted, () => true)) return undefined;
	const unseen = new Set(byKey.keys());
	let isAmbiguous = false;
	const edited = text.replace(keyedBox, (box, written: string) => {
		const key = normalizeKey(written);
		const isTicked = byKey.get(key);
		if (isTicked === undefined) return box;
		if (!unseen.delete(key)) isAmbiguous = true;
		return isTicked === (box !== '[ ]') ? box : `[${isTicked ? 'x' : ' '}]`;
	});
	return isAmbiguous || unseen.size > 0 ? undefined : edited;
}

function withoutNotes(text: string): string {
	const start = text.search(notesHeading);
	const endsInNotes = start >= 0 && !mayLeaveNotes.test(text.slice(start).replace(notesHeading, ''));
	return (endsInNotes ? text.slice(0, start) : text).trimEnd();
}
