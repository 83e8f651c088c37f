// The `Issue:` line of a plan's header, which names the issue that its pull request closes.

/** Gives the issue: its address, or `#12`. */
export const issueField =
	/(?<=^|\s)[*_]{0,2}Issue[*_]{0,2}:[*_]{0,2}\s*[<`\\]?(#\d+|https?:\/\/[\w.:/-]+\/issues\/\d+)[>`]?(?=\s|$)/i;

/** In a sentence, "a related issue: #12" is not the field. A formatter may have joined it to the other fields. */
export function issueIn(paragraph: string): string | undefined {
	return /^[*_]{0,2}(Mode|Created|Branch|Issue)[*_]{0,2}:/i.test(paragraph)
		? issueField.exec(paragraph)?.[1]
		: undefined;
}
