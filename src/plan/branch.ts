// The `Branch:` line of a plan's header, which names where its epic lands.
import type { Plan } from './model.ts';
import type { Block } from './syntax/blocks.ts';
import { unescapeText } from './syntax/inline.ts';
import { isCheckboxItem } from './syntax/item.ts';

/** Gives what stands before the field, its label, and the name without the marks around it. */
export const branchField = /(^|\s)([*_]{0,2}Branch[*_]{0,2}\s?[:：][*_]{0,2}\s*)[`*]*([^\s`*]*)[`*]*/i;
const startsWithField = /^\s*[*_]{0,2}(Mode|Created|Branch|Issue)[*_]{0,2}\s?[:：]/i;

/** Git's own rules, and none of the names that Fuel or git would read as something else. */
export function isBranchName(name: string): boolean {
	const refused =
		/^$|^[-+]|^(@|HEAD)$|^(fuel-task|refs)(\/|$)|[\0- \x7f-\x9f~^:?*[\\]|\.\.|@\{|(^|\/)[./]|\.lock(\/|$)|[./]$/;
	return !refused.test(name) && Buffer.byteLength(name) <= 250;
}

/** Reads the line if this block of the header has it. A formatter may have joined it to the other fields. */
export function readBranch(plan: Plan, block: Block): void {
	if (plan.branchAt || isCheckboxItem(block)) return;
	for (const child of block.children) readBranch(plan, child);
	const match = ['paragraph', 'heading'].includes(block.type) ? branchField.exec(block.text) : null;
	if (!match) return;
	const { 0: whole, 1: space = '', 3: written = '', index } = match;
	// In a sentence, "on this branch: none" is not the field.
	if (index > 0 && space !== '\n' && !startsWithField.test(block.text)) return;
	const [rest = ''] = block.text.slice(index + whole.length).split('\n');
	const name = unescapeText(written);
	plan.branchAt = { line: block.line, endLine: block.textEndLine };
	if (isBranchName(name) && (/^\s*(\\?$|[|·])/.test(rest) || startsWithField.test(rest))) plan.branch = name;
	else {
		const message = `"${(name + rest).trim().slice(0, 100)}" is not a valid branch name, so the Branch line is ignored`;
		plan.findings.push({ severity: 'warning', code: 'bad_branch', line: block.line, message });
	}
}
