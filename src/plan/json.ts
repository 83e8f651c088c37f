// Where a JSON text goes wrong, which `JSON.parse` does not reliably say.
import { printParseErrorCode, visit } from 'jsonc-parser';

export type JsonFlaw = { offset: number } & (
	| { kind: 'too-deep' }
	| { kind: 'invalid'; cause: string }
	| { kind: 'repeated-key'; key: string }
);

const causes: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
	InvalidCommentToken: 'Unexpected comment',
	EndOfFileExpected: 'Unexpected text after the value',
	PropertyNameExpected: 'Expected a key in double quotes',
	ValueExpected: 'Unexpected token where a value belongs',
	ColonExpected: "Expected ':'",
	CommaExpected: "Expected ','",
	UnexpectedEndOfString: 'Unterminated string',
	InvalidCharacter: 'Bad control character in a string',
	InvalidEscapeCharacter: 'Bad escape in a string',
	InvalidUnicode: 'Bad escape in a string',
};

/** The first thing that stops the text from being read or, failing that, its first repeated key. */
export function findJsonFlaw(text: string, maxDepth: number): JsonFlaw | undefined {
	const end = text.trimEnd().length;
	const open: Set<string>[] = [];
	let flaw: JsonFlaw | undefined;
	// The parser would go on past an error, and overflows its stack on deep input.
	const stopped = new Error();
	const stop = (found: JsonFlaw): never => {
		flaw = found;
		throw stopped;
	};
	const enter = (offset: number): void => {
		if (open.push(new Set()) > maxDepth) stop({ kind: 'too-deep', offset });
	};
	const leave = (): void => void open.pop();
	try {
		visit(
			text,
			{
				onObjectBegin: enter,
				onArrayBegin: enter,
				onObjectEnd: leave,
				onArrayEnd: leave,
				onObjectProperty(key, offset) {
					if (open.at(-1)?.has(key)) flaw ??= { kind: 'repeated-key', key, offset };
					open.at(-1)?.add(key);
				},
				onError(code, offset, length) {
					const name = printParseErrorCode(code);
					const isCut = offset + (name.startsWith('UnexpectedEnd') ? length : 0) >= end;
					const cause = isCut ? 'it ends before it is complete' : (causes[name] ?? 'Unexpected token');
					stop({ kind: 'invalid', cause, offset: Math.min(offset, end) });
				},
			},
			{ disallowComments: true },
		);
	} catch (error) {
		if (error !== stopped) throw error;
	}
	return flaw;
}
