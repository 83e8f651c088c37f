// A host acts on words in commits and pull requests. Only the user may close an issue or call on a person.

const keyword = String.raw`\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)`;
const reference = String.raw`(?:[\w.-]+/[\w.-]+)?#\d|GH-\d|https?://\S+/(?:issues|pull)/\d`;
const closing = new RegExp(String.raw`(${keyword}[*_:]*)(?:\s+issues?\b)?[\s:]*(?=[*_[(<\x60]*(?:${reference}))`, 'gi');
const codeOrMention = /(?<![`\\])(`+)(?!`)[^\n]*?(?<!`)\1(?!`)|(?<![A-Za-z0-9/])@[A-Za-z0-9][\w-]*(?:\/[\w-]+)?/g;

/** The same words, which close no issue and notify nobody. */
export function inert(text: string): string {
	return withoutClosing(text).replace(codeOrMention, (found) => (found.startsWith('@') ? `\`${found}\`` : found));
}

/** For code too, since a commit's message has none: "Fixes #12" becomes "Fixes the issue #12". */
export function withoutClosing(text: string): string {
	return text.replace(closing, '$1 the issue ');
}
