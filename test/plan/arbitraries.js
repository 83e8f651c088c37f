import fc from 'fast-check';

const marks = [
	...'\\ ` * _ [ ] ( ) # : | - & < > , ! ** ``'.split(' '),
	' ',
	' ',
	' ',
	'\n',
	'\t',
	'\r\n',
	'\u00a0',
	'\x1b',
	'\ud800',
];
const syntax = ['T1', 'AC2', 't3.1', 'Frontend', 'qa:', 'Epic:', '(e-3fa9c1)', '(new)', 'none', '&#84;', '<!--', '-->'];
const fields = [' -- DoD:', ' | Dep:', ' | P:', ' after: T1', 'verify: `x`', 'type: bug', '- [ ] ', '## Tasks', '```'];

/** Short text made of what a plan's syntax is made of. */
export const awkwardText = fc
	.array(fc.constantFrom(...marks, ...syntax, ...fields, 'word', 'é', '日本', '🙂'), { minLength: 1, maxLength: 7 })
	.map((parts) => parts.join(''));

const starts = [
	'',
	'',
	'- [ ] ',
	'- [ ] ',
	'* [x] T1 ',
	'2. [ ] ',
	'  - [ ] ',
	'> - [ ] ',
	'- ',
	'  ',
	'    ',
	'# ',
	'### ',
];
const headings = ['# Epic: P', '## Tasks', '## Acceptance Criteria', '## Progress Log', '### QA', 'Mode: self-guided'];
const itemLines = ['- [ ] Plain', '  - after: T1', '  - verify:', '- files: a', 'after: T2'];
const wholeLines = ['', '', ...headings, '---', ...itemLines, '```', '  ```', '<!--', '-->', '<div>'];

/** Lines that may or may not add up to a plan. */
export const soup = fc
	.array(
		fc.oneof(
			fc.constantFrom(...wholeLines),
			fc.tuple(fc.constantFrom(...starts), awkwardText).map((parts) => parts.join('').toWellFormed()),
		),
		{ maxLength: 12 },
	)
	.map((lines) => lines.join('\n'));
