// The part of a command's output that says why it failed. Runners end with counters, so that is seldom the last part.
import { clip } from './words.ts';

const failure =
	/^\s*(not ok\b|(--- )?FAIL|[✖×✗●]|E {2,}|> {2,}|panic:)|(error|exception)(\[\w+\]| \[?\w*\d\w*\]?)?:|\w(Error|Exception)\b|panicked at|assert\w*\b.*\bfailed|^\s*[-+]? ?(expected|received|actual)\b/i;
const noise =
	/^\s*(ok\b|[✓✔ℹ]|# (Subtest|tests|suites|pass|fail|cancelled|skipped|todo|duration)|PASS\b|--- PASS|at |(---|\.\.\.|\^+|1\.\.\d+)?$|(duration_ms|type|failureType|location):|npm (error|ERR!) A complete log)|\.\.\. ok$| PASSED\b|\(node:internal/;
const longestLine = 300;
// A mark for each test, as pytest, unittest, RSpec, PHPUnit and the dot reporters print them.
const progress = /^ *(\S+ )?[.·․sxXFES]+ +(\[ *\d+%\]|\d+ \/ \d+ \( *\d+%\)) *$|^ *(?=.*[.·․])[.·․sxXFES*]{4,} *$/;

export function withoutProgress(output: string): string {
	return output
		.split('\n')
		.filter((line) => !progress.test(line.slice(0, longestLine).trimEnd()))
		.join('\n');
}

/** The first lines that name a failure, each with what follows it. Without any, the last lines. */
export function tellingLines(output: string, most: number): string[] {
	const all = withoutProgress(output).split(/\r?\n/);
	const lines = all.filter((line) => !noise.test(line.slice(0, longestLine)));
	const following = Math.max(3, Math.floor(most / 4));
	let last = Number.NEGATIVE_INFINITY;
	const telling = lines.filter((line, index) => {
		if (failure.test(line.slice(0, longestLine))) last = index;
		return index - last <= following;
	});
	const rest = (lines.length > 0 ? lines : all.filter(Boolean)).slice(-most);
	return (telling.length > 0 ? telling.slice(0, most) : rest).map((line) =>
		line.length > longestLine ? `${line.slice(0, longestLine)}…` : line,
	);
}

/** All of it if it fits. Otherwise its telling lines, and then as much of its end as there is room for. */
export function excerpt(whole: string, limit: number): string {
	const output = withoutProgress(whole);
	if (output.length <= limit) return output;
	const telling = tellingLines(output, Math.ceil(limit / 80)).join('\n');
	const room = limit - telling.length;
	if (room < 100 || output.endsWith(telling)) return clip(telling, limit);
	return `${telling}\n[… it ends with …]\n${output.slice(-room).replace(/^.*\n/, '')}`;
}
