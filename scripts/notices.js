import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of every package that has code in the bundles, from esbuild's results. */
export function licenceNotices(root, builds, ofCopiedFiles = []) {
	const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
	const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
	const notices = new Set([
		...[...folders].map((folder) => noticeOf(join(root, folder))),
		...ofCopiedFiles.map(String),
	]);
	return `${["Fuel's bundles hold code from the packages below.", ...[...notices].sort()].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
	const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
	const texts = readdirSync(folder)
		.filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
		.map((file) => readFileSync(join(folder, file), 'utf8').trim());
	if (texts.length === 0) texts.push(mitLicence(name, license, author?.name ?? author));
	return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

// For a package that names its licence and ships no copy. Fuel's own is the same text.
function mitLicence(name, license, author) {
	if (license !== 'MIT' || !author) throw new Error(`${name} is bundled, but ships no licence text.`);
	const text = readFileSync(new URL('../LICENSE', import.meta.url), 'utf8');
	return text.replace(/^Copyright .*/m, () => `Copyright (c) ${author}`).trim();
}
