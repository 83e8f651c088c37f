import { takeTasks } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { inSequence } from './order.ts';
import type { Source } from '../source.ts';

/** `## 1. Group`, then `- [ ] 1.1 text`, done from top to bottom. A group is no task. */
export function readOpenSpec(document: SourceDocument): Source {
	return document.toSource(inSequence(takeTasks(document).map(({ task }) => task)));
}
