import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { appendNotes, setTicks } from '../../src/plan/write/edit.ts';
import { shareProgress } from '../../src/plan/write/merge.ts';
import { project } from '../support/project.js';

const bare =
	'# Epic: Shop\n\n## Acceptance Criteria\n\n- [ ] AC1 A\n- [ ] AC2 B\n\n## Tasks\n\n- [ ] T1 One\n- [ ] T2 Two\n- [x] T3 Three\n';
const withHeadings = `${bare}\n## Progress Log\n\n## Implementation Notes\n\n- Old\n\n## Interfaces Created\n`;

const tick = (text, keys, isTicked = true) => setTicks(text, new Map(keys.map((key) => [key, isTicked])));
const log = (text, entry) => appendNotes(text, 'Progress Log', [entry]);

function merge(...versions) {
	const [base, ours, theirs] = shareProgress(versions);
	const { root } = project({ base, ours, theirs }, { git: false });
	const { status, stdout } = spawnSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], {
		cwd: root,
		encoding: 'utf8',
	});
	return status === 0 ? stdout : 'conflict';
}

test.each([
	['with no notes yet', bare],
	['with the headings', withHeadings],
	['with CRLF', withHeadings.replaceAll('\n', '\r\n')],
	['with no last line end', bare.trimEnd()],
])('two tasks merge in a plan %s', (_, base) => {
	const first = (text) => appendNotes(log(tick(text, ['T1', 'AC1']), 'T1: one'), 'Implementation Notes', ['Both']);
	const second = (text) =>
		appendNotes(
			appendNotes(log(tick(tick(text, ['T2', 'AC2']), ['T3'], false), 'T2: two'), 'Implementation Notes', [
				'Both',
				'Mine',
			]),
			'Interfaces Created',
			['two()'],
		);
	expect(merge(base, first(base), second(base))).toBe(second(first(base)));
});

test('edits beside the progress merge as usual, and conflict as usual', () => {
	const [ours, theirs] = [log(tick(bare, ['T1']), 'T1: one'), log(tick(bare, ['T2']), 'T2: two')];
	const both = log(tick(ours, ['T2']), 'T2: two');
	const add = (text) => text.replace('- [x] T3 Three\n', '$&- [ ] T4 Four\n');
	expect(merge(bare, ours.replace('Shop', 'Store'), add(theirs))).toBe(add(both).replace('Shop', 'Store'));
	expect(merge(bare, ours.replace('Shop', 'Store'), theirs.replace('Shop', 'Mall'))).toBe('conflict');
	expect(merge(bare, ours, bare.replace('T1 One', 'T1 Another'))).toBe('conflict');
	expect(merge(withHeadings, withHeadings.replace('Old', 'New'), withHeadings.replace('Old', 'Other'))).toBe(
		'conflict',
	);
});
