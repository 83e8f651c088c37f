// Finds the statements that a change touches, from brackets and indentation alone. A wrong guess breaks the
// file whether or not the throw is armed, which is how the trip tells.
import type { Language } from './languages.ts';

/** A place where a throw can go. */
export interface Site {
	offset: number;
	isInFunction: boolean;
	isExpression?: boolean;
}

/** `lines` are counted from 0. */
export function sitesIn(text: string, language: Language, lines: ReadonlySet<number>): Site[] {
	const changed = new Uint8Array(text.length);
	let start = 0;
	for (const [index, line] of text.split('\n').entries()) {
		if (lines.has(index)) changed.fill(1, start, start + line.length);
		start += line.length + 1;
	}
	const code = withoutComments(text, language, (literal) => '"'.padEnd(literal.length, '_'));
	const isChanged = (from: number, length: number): boolean => changed.subarray(from, from + length).includes(1);
	const sites = language.blocks === 'braces' ? braceSites(code, language, isChanged) : indentedSites(code, isChanged);
	return [...new Set(sites)].filter(({ isInFunction }) => isInFunction || language.hasTopLevel);
}

/** Comments and docstrings become spaces, so offsets hold. */
export function withoutComments(text: string, { literals }: Language, string = (literal: string) => literal): string {
	let code = '';
	let last = ':';
	for (const { 0: literal, index, groups } of text.matchAll(literals)) {
		const between = text.slice(code.length, index);
		last = between.trimEnd().at(-1) ?? last;
		const isComment = groups?.comment !== undefined || (groups?.triple !== undefined && last === ':');
		code += between + (isComment ? literal.replace(/[^\n]/g, ' ') : string(literal));
		if (!isComment) last = '"';
	}
	return code + text.slice(code.length);
}

type IsChanged = (offset: number, length: number) => boolean;

/** What lies between a pair of brackets. */
interface Frame {
	holdsStatements: boolean;
	isInFunction: boolean;
	isType: boolean;
	/** The present statement: its first word, and its last tokens without what their brackets hold. */
	first: string;
	tokens: string;
	site?: Site;
	/** The line that opened it changed, so its first statement stands for that line. */
	isWanted: boolean;
}

const control = /^(if|else|for|while|do|try|switch|select|loop|unsafe|case|default)$/;
const continuation = /^(else|catch|finally|as|satisfies|extends|implements|instanceof|in|from|where|super)$/;
const typeDeclaration = /^(export\s+)?(type\s+[\w{]|interface\s|declare\s|import\s+type\s)/;

function* braceSites(code: string, language: Language, isChanged: IsChanged): Generator<Site> {
	const empty = { first: '', tokens: '', isWanted: false };
	const outer: Frame[] = [];
	let frame: Frame = { ...empty, holdsStatements: true, isInFunction: false, isType: false };
	let end = 0;
	for (const { 0: token, index: offset } of code.matchAll(/[\w$]+|"_*|=>|\S/g)) {
		const isNewLine = code.slice(end, offset).includes('\n');
		const isSpaced = offset > end;
		const isTouched = isChanged(offset, token.length);
		end = offset + token.length;
		if (')]}'.includes(token)) {
			if (frame.isWanted && frame.tokens === '') yield { offset, isInFunction: frame.isInFunction };
			frame = outer.pop() ?? frame;
		} else if (frame.tokens === '' || (isNewLine && beginsStatement(frame, token, language))) {
			const isType = outer.at(-1)?.isType === true || typeDeclaration.test(code.slice(offset, offset + 30));
			const isLabel = token === 'case' || token === 'default';
			const hasSite = frame.holdsStatements && !isType && !isLabel && token !== 'super';
			const site = hasSite ? { offset, isInFunction: frame.isInFunction } : undefined;
			if (site && frame.isWanted) yield site;
			Object.assign(frame, empty, { first: token, site, isType, isWanted: isLabel && isTouched });
		} else if (token === ',' && frame.site?.isExpression) frame.site = undefined;
		else if (token === '=>' && !frame.isInFunction && !frame.isType && !frame.site?.isExpression) {
			const body = end + code.slice(end).search(/\S|$/);
			if (code[body] !== '{' && language.expression?.after.test(frame.tokens))
				frame.site = { offset: body, isInFunction: true, isExpression: true };
		}
		const site = frame.site ?? outer.findLast((around) => around.site)?.site;
		if (site && isTouched && !frame.isWanted && !')]};,'.includes(token)) yield site;
		const kind = token === '{' && !frame.isType ? braceKind(frame, language, isSpaced) : 'other';
		frame.tokens = `${frame.tokens} ${token}`.slice(-300);
		if (!'([{'.includes(token)) continue;
		outer.push(frame);
		frame = {
			...empty,
			holdsStatements: kind !== 'other',
			isInFunction: frame.isInFunction || kind === 'function',
			isType: frame.isType,
			isWanted: kind !== 'other' && isTouched,
		};
	}
}

function beginsStatement({ first, tokens }: Frame, token: string, { hasOptionalSemicolons }: Language): boolean {
	if (!/^[\w$@#]/.test(token) || continuation.test(token)) return false;
	if (first === 'do' && token === 'while') return false;
	if (/[;}]$/.test(tokens) || (/^(case|default)$/.test(first) && tokens.endsWith(':'))) return true;
	if (first === '@') return false;
	const awaitsBody = / ((if|for|while) \( \)|else|do)$/.test(tokens);
	return hasOptionalSemicolons === true && !awaitsBody && /([\w$)\]"]|\+ \+|- -)$/.test(tokens);
}

function braceKind(
	{ first, tokens, holdsStatements }: Frame,
	{ functionHead, otherHead }: Language,
	isSpaced: boolean,
): 'function' | 'block' | 'other' {
	if (/(=>|- >)$/.test(tokens) || functionHead?.test(tokens)) return 'function';
	if (otherHead?.test(isSpaced ? `${tokens} ` : tokens)) return 'other';
	if (/ class [^=:]*$|( return| as| satisfies| yield| await| throw|[=,?|&<])$/.test(tokens)) return 'other';
	if (tokens.endsWith(':')) return /^(case|default)$/.test(first) ? 'block' : 'other';
	if (holdsStatements && control.test(first) && !/ func(tion)? [^{]*$/.test(tokens)) return 'block';
	// Parameters, and perhaps a result type.
	return /\)( [\w:*[-][^=,;?]*)?$/.test(tokens.replace(/=>/g, '').replace(/<[^()]*>/g, '')) ? 'function' : 'other';
}

function* indentedSites(code: string, isChanged: IsChanged): Generator<Site> {
	const functions: number[] = [];
	let wantedBelow = Infinity;
	let decorator: { isTouched: boolean } | undefined;
	for (const { offset, indent, length, outline } of logicalLines(code)) {
		while ((functions.at(-1) ?? -1) >= indent) functions.pop();
		const isTouched = isChanged(offset, length) || decorator?.isTouched === true;
		const isFunction = /^(async\s+)?def\s/.test(outline);
		const isClause = /^(else|elif|except|finally)\b|^case\s.*:\s*$|^from __future__/.test(outline);
		const isWanted = indent > wantedBelow || (isTouched && !isFunction && !outline.startsWith('@'));
		if (isWanted && !isClause && !decorator) yield { offset, isInFunction: functions.length > 0 };
		decorator = outline.startsWith('@') ? { isTouched } : undefined;
		wantedBelow = isTouched && (isFunction || isClause) ? indent : Infinity;
		if (!isFunction) continue;
		functions.push(indent);
		const sameLine = /:\s*(?=[^\s.])/.exec(outline);
		if (sameLine && isTouched) yield { offset: offset + sameLine.index + sameLine[0].length, isInFunction: true };
	}
}

/** An `outline` has spaces in place of what its brackets hold. */
function* logicalLines(code: string): Generator<{ offset: number; indent: number; length: number; outline: string }> {
	let [depth, start, line] = [0, 0, ''];
	for (const [piece] of `${code}\n`.matchAll(/\\\r?\n|[^()[\]{}\n\\]+|[^]/g)) {
		if (')]}'.includes(piece)) depth = Math.max(0, depth - 1);
		line += depth > 0 ? ' '.repeat(piece.length) : piece;
		if ('([{'.includes(piece)) depth++;
		if (piece !== '\n' || depth > 0) continue;
		const outline = line.trim();
		const indent = line.search(/\S/);
		if (outline) yield { offset: start + indent, indent, length: outline.length, outline };
		start += line.length;
		line = '';
	}
}
