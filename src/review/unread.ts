import { describeRevision } from '../plan/diff.ts';
import type { PlanView } from './protocol.ts';
import type { Revision } from './view.ts';

/** How far the user has read the plan. Every open page shares it, so it outlasts a reload. */
export class ReadMark {
	private read: number | undefined;
	/** Where the changes that were last marked as read began. */
	private earlier: number | undefined;
	private described: { span: string; text: string } | undefined;

	advance(revision: number): void {
		if (this.read !== undefined && revision > this.read) [this.earlier, this.read] = [this.read, revision];
	}

	/** The first plan that a page is given counts as read. */
	changesIn(revisions: readonly Revision[]): Pick<PlanView, 'since' | 'unread'> {
		const newest = revisions.at(-1);
		this.read ??= newest?.number;
		const read = revisions.find(({ number }) => number === this.read);
		if (!newest || !read || read === newest) return { since: this.earlier ?? startOfChanges(revisions), unread: null };
		const span = `${read.number} ${newest.number}`;
		if (this.described?.span !== span) this.described = { span, text: describeRevision(read.text, newest.text) };
		return { since: read.number, unread: this.described.text };
	}
}

/** The text that was accepted, or else the last one before the planner's latest edits. */
function startOfChanges(revisions: readonly Revision[]): number {
	const older = revisions.slice(0, -1);
	const start = older.find(({ isAccepted }) => isAccepted) ?? older.findLast(({ author }) => author !== 'planner');
	return (start ?? revisions[0])?.number ?? 1;
}
