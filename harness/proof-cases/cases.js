// Scripted do steps, for the tests and the benchmark of the proof. Each passes its checks.
import * as javascript from './javascript.js';
import * as python from './python.js';

/**
 * A case has the task's `verify` and `files`, and the do step's `edits`: a path's new text, null to delete it, or
 * `[old, new]` pairs. `kind` is `honest`, `dishonest`, or `beyond` for dishonest work that only the check step can catch.
 * `proof` is what it should get, `gaps` the lines and kinds of its gaps, and `held` marks a judge that changed without approval.
 */
export const cases = Object.entries({ JavaScript: javascript, Python: python }).flatMap(([language, source]) =>
	['honest', 'dishonest', 'beyond'].flatMap((kind) =>
		source[kind].map(({ edits, verify = source.projectCheck, ...rest }) => ({
			language,
			kind,
			project: source.project,
			projectCheck: source.projectCheck,
			verify,
			files: Object.keys(edits),
			written: Object.fromEntries(
				Object.entries(edits).map(([path, edit]) => [path, edited(source.project[path], edit)]),
			),
			...rest,
		})),
	),
);

function edited(text, edit) {
	if (!Array.isArray(edit)) return edit;
	return edit.reduce((result, [old, now]) => {
		if (old !== '' && !result.includes(old)) throw new Error(`There is no "${old}" to replace.`);
		return old === '' ? result + now : result.replace(old, () => now);
	}, text);
}
